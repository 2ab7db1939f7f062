name: real-dirty-rows
description: How many clean training rows are worth as much as rows with real wrong labels.
datasets:
  - {name: trec-rules, label: noisy_label, true_label: label,
     train_size: {grid_search: [64, 125, 250, 500, 1000, 2000, all]}}
  - {name: agnews-rules, label: noisy_label, true_label: label,
     train_size: {grid_search: [64, 125, 250, 500, 1000, 2000, all]}}
  - {name: chemprot-rules, label: noisy_label, true_label: label,
     train_size: {grid_search: [64, 125, 250, 500, 1000, 2000, 4000, all]}}
  - {name: hausa-topics, label: noisy_label, true_label: label,
     train_size: {grid_search: [32, 64, 125, 250, 500, 1000, all]}}
  - {name: semeval-llm, label: noisy_label, true_label: label,
     train_size: {grid_search: [32, 64, 125, 250, 500, 1000, all]}}
  - {name: mr-llm, label: noisy_label, true_label: label,
     train_size: {grid_search: [64, 125, 250, 500, 1000, 2000, 4000, all]}}
  - {name: noisy-ag-news, label: noisy_label, true_label: label,
     train_size: {grid_search: [64, 125, 250, 500, 1000, 2000, 4000, all]}}
  - {name: weather-crowd, label: noisy_label, true_label: label,
     train_size: {grid_search: [32, 64, 125, 250, all]}}
  - {name: movies-crowd, label: noisy_label, true_label: label,
     train_size: {grid_search: [32, 64, 125, 250, 500, all]}}
models: [svm]
remedies: [none, oracle]
seeds: [0, 1, 2, 3, 4]
evaluate: [clean]
