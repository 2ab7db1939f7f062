name: typo-noise-small
description: The study of Malykh and Lyalin, with few epochs, learnt vectors and a sample of the tweets.
datasets:
  - {name: imdb, positive: pos, levels: [0]}
  - {name: imdb-checked, source: imdb, positive: pos, spellcheck: en}
  - {name: tweets, source: rutweets-sample, positive: positive, remove: "()", levels: [0]}
  - {name: tweets-checked, source: rutweets-sample, positive: positive, remove: "()", spellcheck: ru}
models:
  - &imdb {kind: char-cnn, epochs: 10, seeds: [0], datasets: [imdb, imdb-checked]}
  - {<<: *imdb, kind: fasttext-gru, epochs: 3}
  - {<<: *imdb, kind: char-word-rnn, epochs: 5}
  - {<<: *imdb, kind: char-word-attention, epochs: 5}
  - &tweets {kind: char-cnn, length: 170, epochs: 10, datasets: [tweets, tweets-checked]}
  - {<<: *tweets, kind: fasttext-gru, length: 32}
  - {<<: *tweets, kind: char-word-rnn, length: 32}
  - {<<: *tweets, kind: char-word-attention, length: 32}
noise: [typos]
fresh_noise: true
levels: [0, 0.1, 0.2]
test_levels: [0, 0.1, 0.2]
seeds: [0, 1, 2]
evaluate: [noisy, original, clean]
reference:
  source: >-
    Malykh and Lyalin. F1 is from the paper's Table 1, and accuracy from the result files in their
    repository, one run each. Its whole corpus of tweets stands beside our sample.
  figures:
    - {dataset: imdb, model: char-cnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.74}
    - {dataset: imdb, model: fasttext-gru, noise: typos, level: 0, evaluation: original, binary_f1: 0.84}
    - {dataset: imdb, model: char-word-rnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.8}
    - {dataset: imdb, model: char-word-attention, noise: typos, level: 0, evaluation: original, binary_f1: 0.68}
    - {dataset: tweets, model: char-cnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.77}
    - {dataset: tweets, model: fasttext-gru, noise: typos, level: 0, evaluation: original, binary_f1: 0.76}
    - {dataset: tweets, model: char-word-rnn, noise: typos, level: 0, evaluation: original, binary_f1: 0.81}
    - {dataset: tweets, model: char-word-attention, noise: typos, level: 0, evaluation: original, binary_f1: 0.81}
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
    - {dataset: tweets-checked, model: char-cnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.77}
    - {dataset: tweets-checked, model: char-cnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.745}
    - {dataset: tweets-checked, model: char-cnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.717}
    - {dataset: tweets-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: noisy, accuracy: 0.75}
    - {dataset: tweets-checked, model: fasttext-gru, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.728}
    - {dataset: tweets-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.705}
    - {dataset: tweets-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.809}
    - {dataset: tweets-checked, model: char-word-rnn, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.778}
    - {dataset: tweets-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.735}
    - {dataset: tweets-checked, model: char-word-attention, noise: typos, level: 0, evaluation: noisy, accuracy: 0.804}
    - {dataset: tweets-checked, model: char-word-attention, noise: typos, level: 0.1, evaluation: noisy, accuracy: 0.775}
    - {dataset: tweets-checked, model: char-word-attention, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.736}
