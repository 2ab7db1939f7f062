name: dirty-rows
description: How many clean training rows are worth as much as rows with wrong labels or typos.
datasets:
  - {name: 20news, train_size: {grid_search: [250, 500, 1000, 2000, 4000, 8000, all]}}
  - {name: imdb, train_size: {grid_search: [125, 250, 500, 1000, 2000, 4000, 8000, all]}}
models: [svm]
noise:
  - {kind: flip, levels: [0, 0.1, 0.2, 0.4]}
  - {kind: typos, levels: [0, 0.1]}
seeds: [0, 1, 2, 3, 4]
evaluate: [clean]
