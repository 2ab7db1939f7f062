name: yelp-scale
description: The models and levels of historical-noise on all of Yelp 2016. For a cluster.
datasets:
  - {name: yelp-2016, filler: 20news}
models:
  - &cnn {kind: word-cnn, name: cnn, dim: 100, filters: 100, window: 8, dense_layers: 0,
          dropout: 0.5, length_percentile: 90, epochs: 2}
  - {<<: *cnn, name: cnn-deep, dense_layers: 1, dense_size: 100}
  - {kind: fasttext, epochs: 5, learning_rate: 0.1, dim: 100}
  - {kind: svm, min_df: 6, max_df: 0.5}
noise: [historical]
levels: [0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1]
seeds: [0, 1, 2]
evaluate: [clean, dirty-cv, dirty-cv-grouped]
folds: 5
reference:
  source: Apostolova and Kreek (2018), Table 3
  figures:
    - {dataset: yelp-2016, model: cnn, noise: historical, level: 0.5, slope: -0.06, gain: 17.25}
    - {dataset: yelp-2016, model: cnn, noise: historical, level: 0.25, slope: -0.04, gain: 11.44}
    - {dataset: yelp-2016, model: fasttext, noise: historical, level: 0.5, slope: -0.14, gain: 13.31}
    - {dataset: yelp-2016, model: fasttext, noise: historical, level: 0.25, slope: -0.06, gain: 10.16}
    - {dataset: yelp-2016, model: svm, noise: historical, level: 0.5, slope: -0.17, gain: 12.95}
    - {dataset: yelp-2016, model: svm, noise: historical, level: 0.25, slope: -0.08, gain: 10.97}
