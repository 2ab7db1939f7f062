name: typo-noise
description: Malykh and Lyalin, "What Did You Say?", whole. Robustness to typos.
datasets:
  - {name: imdb, positive: pos, levels: [0]}
  - {name: imdb-checked, source: imdb, positive: pos, spellcheck: en}
  - {name: rutweets, positive: positive, remove: "()", levels: [0]}
  - {name: rutweets-checked, source: rutweets, positive: positive, remove: "()", spellcheck: ru}
models:
  - &imdb {kind: char-cnn, length: 512, learning_rate: 0.0001, epochs: 30, decay: false,
           clip_norm: 0.1, datasets: [imdb, imdb-checked]}
  - {<<: *imdb, kind: fasttext-gru, length: 128, vectors: fasttext-en}
  - {<<: *imdb, kind: char-word-rnn, length: 128, learning_rate: 0.001}
  - {<<: *imdb, kind: char-word-attention, length: 128, learning_rate: 0.001}
  - &tweets {<<: *imdb, length: 170, datasets: [rutweets, rutweets-checked]}
  - {<<: *tweets, kind: fasttext-gru, length: 32, vectors: fasttext-ru}
  - {<<: *tweets, kind: char-word-rnn, length: 32, learning_rate: 0.001}
  - {<<: *tweets, kind: char-word-attention, length: 32, learning_rate: 0.001}
noise: [typos]
fresh_noise: true
levels: &levels [0, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.2]
test_levels: *levels
seeds: [0, 1, 2]
evaluate: [noisy, original, clean]
reference:
  source: >-
    Malykh and Lyalin. F1 is from the paper's Table 1, and accuracy from the result files in their
    repository, one run each.
  figures:
    - {dataset: imdb, model: char-cnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.74}
    - {dataset: imdb, model: fasttext-gru, noise: typos, level: 0, evaluation: original, binary_f1: 0.84}
    - {dataset: imdb, model: char-word-rnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.8}
    - {dataset: imdb, model: char-word-attention, noise: typos, level: 0, evaluation: original, binary_f1: 0.68}
    - {dataset: rutweets, model: char-cnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.77}
    - {dataset: rutweets, model: fasttext-gru, noise: typos, level: 0, evaluation: original, binary_f1: 0.76}
    - {dataset: rutweets, model: char-word-rnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.81}
    - {dataset: rutweets, model: char-word-attention, noise: typos, level: 0, evaluation: original, binary_f1: 0.81}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.736}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.684}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.644}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: noisy, accuracy: 0.834}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.729}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.588}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.805}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.769}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.714}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0, evaluation: noisy, accuracy: 0.719}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.641}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.579}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0, evaluation: clean, accuracy: 0.736}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0.1, evaluation: clean, accuracy: 0.713}
    - {dataset: imdb-checked, model: char-cnn, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.686}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: clean, accuracy: 0.834}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.1, evaluation: clean, accuracy: 0.802}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.772}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: clean, accuracy: 0.805}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.1, evaluation: clean, accuracy: 0.835}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.811}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0, evaluation: clean, accuracy: 0.719}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0.1, evaluation: clean, accuracy: 0.709}
    - {dataset: imdb-checked, model: char-word-attention, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.671}
    - {dataset: rutweets-checked, model: char-cnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.77}
    - {dataset: rutweets-checked, model: char-cnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.745}
    - {dataset: rutweets-checked, model: char-cnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.717}
    - {dataset: rutweets-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: noisy, accuracy: 0.75}
    - {dataset: rutweets-checked, model: fasttext-gru, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.728}
    - {dataset: rutweets-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.705}
    - {dataset: rutweets-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.809}
    - {dataset: rutweets-checked, model: char-word-rnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.778}
    - {dataset: rutweets-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.735}
    - {dataset: rutweets-checked, model: char-word-attention, noise: typos, level: 0, evaluation: noisy, accuracy: 0.804}
    - {dataset: rutweets-checked, model: char-word-attention, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.775}
    - {dataset: rutweets-checked, model: char-word-attention, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.736}
