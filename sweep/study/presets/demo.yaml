name: demo
description: Three models on Python docstrings, under historical noise and typos. Needs no download.
datasets: [docstrings]
models:
  - svm
  - {kind: fasttext, epochs: 15}
  - word-cnn
noise:
  - {kind: historical, levels: [0, 0.25, 0.5]}
  - {kind: typos, levels: [0, 0.1]}
seeds: [0, 1, 2]
evaluate: [clean, noisy, dirty-cv]
folds: 3
