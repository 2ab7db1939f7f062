name: demo
description: Three models on Python docstrings, under historical noise and typos. Needs no download.
datasets: [{name: docstrings, limit: 2000}]
models:
  - svm
  - {kind: fasttext, epochs: 15}
  # A small network with no cross-validation, so that the demo is short.
  - {kind: word-cnn, dim: 32, filters: 64, length_percentile: 70, dropout: 0.2, epochs: 4,
     batch_size: 64, learning_rate: 0.03, evaluate: [clean, noisy]}
noise:
  - {kind: historical, levels: [0, 0.25, 0.5]}
  - {kind: typos, levels: [0, 0.1]}
seeds: [0, 1, 2]
evaluate: [clean, noisy, dirty-cv]
folds: 3
