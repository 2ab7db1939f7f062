name: historical-noise-stand-ins
description: The study of Apostolova and Kreek (2018), on 20 Newsgroups and two stand-in corpora.
datasets:
  - {name: 20news, filler: yelp-restaurants}
  - {name: yelp-restaurants, filler: 20news}
  - name: five-sources
    filler: docstrings
    compose:
      - {name: 20news, limit: 8000}
      - {name: yelp-restaurants, limit: 8000}
      - {name: reuters, limit: 8000}
      - {name: farm-ads-sample}
      - {name: nsf-2020, limit: 8000}
models:
  - &cnn {kind: word-cnn, name: cnn, window: 8, epochs: 2, datasets: [yelp-restaurants],
          folds: 3, evaluate: [clean, dirty-cv]}
  - &five {<<: *cnn, vectors: glove-50d-top50k, datasets: [five-sources]}
  - &news {<<: *five, datasets: [20news], epochs: 5}
  - {<<: *cnn, name: cnn-deep, dense_layers: 1, dense_size: 100}
  - {<<: *five, name: cnn-deep, dense_layers: 1, dense_size: 100}
  - {<<: *news, name: cnn-deep, dense_layers: 1, dense_size: 100}
  - &fasttext {kind: fasttext, epochs: 5, learning_rate: 0.1, dim: 100, datasets: [yelp-restaurants],
               folds: 3}
  - {<<: *fasttext, vectors: glove-50d-top50k, datasets: [five-sources]}
  - {<<: *fasttext, vectors: glove-50d-top50k, datasets: [20news], folds: 5}
  - &svm {kind: svm, min_df: 6, max_df: 0.5, datasets: [yelp-restaurants, five-sources], folds: 3}
  - {<<: *svm, datasets: [20news], folds: 5}
noise: [historical]
levels: [0, 0.25, 0.5, 0.75, 1]
seeds: [0, 1, 2]
evaluate: [clean, dirty-cv, dirty-cv-grouped]
folds: 5
reference:
  source: >-
    Apostolova and Kreek (2018), Table 3. Its Yelp 2016 stands beside yelp-restaurants, and its
    Synthetic beside five-sources.
  figures:
    - {dataset: 20news, model: cnn, noise: historical, level: 0.5, slope: -0.62, gain: 26.15}
    - {dataset: 20news, model: cnn, noise: historical, level: 0.25, slope: -0.27, gain: 14.71}
    - {dataset: 20news, model: fasttext, noise: historical, level: 0.5, slope: -0.23, gain: 35.12}
    - {dataset: 20news, model: fasttext, noise: historical, level: 0.25, slope: 0.00, gain: 14.41}
    - {dataset: 20news, model: svm, noise: historical, level: 0.5, slope: -0.28, gain: 43.09}
    - {dataset: 20news, model: svm, noise: historical, level: 0.25, slope: -0.09, gain: 16.30}
    - {dataset: yelp-restaurants, model: cnn, noise: historical, level: 0.5, slope: -0.06, gain: 17.25}
    - {dataset: yelp-restaurants, model: cnn, noise: historical, level: 0.25, slope: -0.04, gain: 11.44}
    - {dataset: yelp-restaurants, model: fasttext, noise: historical, level: 0.5, slope: -0.14, gain: 13.31}
    - {dataset: yelp-restaurants, model: fasttext, noise: historical, level: 0.25, slope: -0.06, gain: 10.16}
    - {dataset: yelp-restaurants, model: svm, noise: historical, level: 0.5, slope: -0.17, gain: 12.95}
    - {dataset: yelp-restaurants, model: svm, noise: historical, level: 0.25, slope: -0.08, gain: 10.97}
    - {dataset: five-sources, model: cnn, noise: historical, level: 0.5, slope: -0.01, gain: 24.71}
    - {dataset: five-sources, model: cnn, noise: historical, level: 0.25, slope: 0.00, gain: 7.79}
    - {dataset: five-sources, model: fasttext, noise: historical, level: 0.5, slope: -0.09, gain: 31.88}
    - {dataset: five-sources, model: fasttext, noise: historical, level: 0.25, slope: -0.02, gain: 7.75}
    - {dataset: five-sources, model: svm, noise: historical, level: 0.5, slope: -0.35, gain: 27.20}
    - {dataset: five-sources, model: svm, noise: historical, level: 0.25, slope: -0.06, gain: 9.55}
