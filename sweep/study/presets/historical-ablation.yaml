name: historical-ablation
description: Each operation of the historical recipe alone, beside the whole, on 20 Newsgroups.
datasets: [20news]
models:
  - {kind: svm, min_df: 6, max_df: 0.5}
  - fasttext
  - word-cnn
noise: [historical, truncate, irrelevant, flip-classes, duplicates]
levels: [0, 0.25, 0.5]
seeds: [0, 1, 2]
evaluate: [clean]
