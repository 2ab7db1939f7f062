name: real-noise
description: Real label noise, beside each synthetic kind at the same share of wrong labels.
datasets:
  - {name: news-real, source: noisy-ag-news, label: noisy_label, true_label: label, levels: [0]}
  - {name: news, source: noisy-ag-news, label: label, true_label: label, levels: [0, 0.1975]}
  - {name: hausa-real, source: hausa-topics, label: noisy_label, true_label: label, levels: [0]}
  - {name: hausa, source: hausa-topics, label: label, true_label: label, levels: [0, 0.504]}
models:
  - svm
  - {kind: fasttext, seeds: [0, 1, 2, 3, 4]}
noise: [flip, confusable, systematic]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
evaluate: [clean, dirty-cv]
folds: 5
