name: typo-noise-30-epochs
description: The main claim of Malykh and Lyalin on IMDB, with their epochs and learning rates.
datasets:
  - {name: imdb-checked, source: imdb, positive: pos, spellcheck: en}
models:
  - &paper {kind: char-word-rnn, learning_rate: 0.001, epochs: 30, decay: false, clip_norm: 0.1}
  - {<<: *paper, kind: fasttext-gru, learning_rate: 0.0001}
noise: [typos]
fresh_noise: true
levels: [0, 0.2]
test_levels: [0, 0.2]
seeds: [0]
evaluate: [noisy, original, clean]
reference:
  source: Malykh and Lyalin, from the result files in their repository, one run each.
  figures:
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: noisy, accuracy: 0.834}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.588}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: noisy, accuracy: 0.805}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: noisy, accuracy: 0.714}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0, evaluation: clean, accuracy: 0.834}
    - {dataset: imdb-checked, model: fasttext-gru, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.772}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0, evaluation: clean, accuracy: 0.805}
    - {dataset: imdb-checked, model: char-word-rnn, noise: typos, level: 0.2, evaluation: clean, accuracy: 0.811}
