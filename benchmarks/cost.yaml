# For `python -m benchmarks.cost`: a study that none of the estimate's constants was set on.
name: cost
datasets: [imdb]
models: [svm, {kind: fasttext, epochs: 5}, {kind: word-cnn, epochs: 1}]
noise: [{kind: flip, levels: [0, 0.2]}, {kind: ocr, levels: [0.1]}]
seeds: [0, 1]
evaluate: [clean, dirty-cv]
folds: 2
