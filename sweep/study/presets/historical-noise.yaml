name: historical-noise
description: Apostolova and Kreek (2018), whole. Training on noisy historical records.
datasets:
  - {name: 20news, filler: yelp-2016}
  - {name: yelp-2016, filler: 20news}
  - {name: synthetic, filler: legal-cases}
models:
  # The CNN is the paper's footnote 1. The paper gives no epochs and no optimiser.
  - &cnn {kind: word-cnn, name: cnn, dim: 100, filters: 100, window: 8, dense_layers: 0,
          dropout: 0.5, length_percentile: 90, epochs: 2, datasets: [yelp-2016]}
  - {<<: *cnn, vectors: glove-100d, datasets: [synthetic]}
  - {<<: *cnn, vectors: glove-100d, datasets: [20news], epochs: 5}
  - &deep {<<: *cnn, name: cnn-deep, dense_layers: 1, dense_size: 100}
  - {<<: *deep, vectors: glove-100d, datasets: [synthetic]}
  - {<<: *deep, vectors: glove-100d, datasets: [20news], epochs: 5}
  # The library's own defaults.
  - &fasttext {kind: fasttext, epochs: 5, learning_rate: 0.1, dim: 100, datasets: [yelp-2016]}
  - {<<: *fasttext, vectors: glove-100d, datasets: [20news, synthetic]}
  # Words in more than 5 documents, and in no more than half of them.
  - {kind: svm, min_df: 6, max_df: 0.5}
noise: [historical]
levels: [0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1]
seeds: [0, 1, 2]
evaluate: [clean, dirty-cv, dirty-cv-grouped]
folds: 5
reference:
  source: Apostolova and Kreek (2018), Table 3
  figures:
    - {dataset: 20news, model: cnn, noise: historical, level: 0.5, slope: -0.62, gain: 26.15}
    - {dataset: 20news, model: cnn, noise: historical, level: 0.25, slope: -0.27, gain: 14.71}
    - {dataset: 20news, model: fasttext, noise: historical, level: 0.5, slope: -0.23, gain: 35.12}
    - {dataset: 20news, model: fasttext, noise: historical, level: 0.25, slope: 0.00, gain: 14.41}
    - {dataset: 20news, model: svm, noise: historical, level: 0.5, slope: -0.28, gain: 43.09}
    - {dataset: 20news, model: svm, noise: historical, level: 0.25, slope: -0.09, gain: 16.30}
    - {dataset: yelp-2016, model: cnn, noise: historical, level: 0.5, slope: -0.06, gain: 17.25}
    - {dataset: yelp-2016, model: cnn, noise: historical, level: 0.25, slope: -0.04, gain: 11.44}
    - {dataset: yelp-2016, model: fasttext, noise: historical, level: 0.5, slope: -0.14, gain: 13.31}
    - {dataset: yelp-2016, model: fasttext, noise: historical, level: 0.25, slope: -0.06, gain: 10.16}
    - {dataset: yelp-2016, model: svm, noise: historical, level: 0.5, slope: -0.17, gain: 12.95}
    - {dataset: yelp-2016, model: svm, noise: historical, level: 0.25, slope: -0.08, gain: 10.97}
    - {dataset: synthetic, model: cnn, noise: historical, level: 0.5, slope: -0.01, gain: 24.71}
    - {dataset: synthetic, model: cnn, noise: historical, level: 0.25, slope: 0.00, gain: 7.79}
    - {dataset: synthetic, model: fasttext, noise: historical, level: 0.5, slope: -0.09, gain: 31.88}
    - {dataset: synthetic, model: fasttext, noise: historical, level: 0.25, slope: -0.02, gain: 7.75}
    - {dataset: synthetic, model: svm, noise: historical, level: 0.5, slope: -0.35, gain: 27.20}
    - {dataset: synthetic, model: svm, noise: historical, level: 0.25, slope: -0.06, gain: 9.55}
