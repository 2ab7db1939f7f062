name: real-noise
description: Nine corpora with real wrong labels, beside each synthetic kind at the same share of wrong labels.
datasets:
  # Models train on the real wrong labels, and are tested on the true ones.
  - {name: trec-rules, label: noisy_label, true_label: label, levels: [0]}
  - {name: agnews-rules, label: noisy_label, true_label: label, levels: [0]}
  - {name: chemprot-rules, label: noisy_label, true_label: label, levels: [0]}
  - {name: hausa-topics, label: noisy_label, true_label: label, levels: [0]}
  - {name: semeval-llm, label: noisy_label, true_label: label, levels: [0]}
  - {name: mr-llm, label: noisy_label, true_label: label, levels: [0]}
  - {name: noisy-ag-news, label: noisy_label, true_label: label, levels: [0]}
  - {name: weather-crowd, label: noisy_label, true_label: label, levels: [0]}
  - {name: movies-crowd, label: noisy_label, true_label: label, levels: [0]}
  # Each twin has the same rows with their true labels, to which we add noise.
  - {name: trec-rules-twin, source: trec-rules, label: label, true_label: label, levels: [0, 0.454]}
  - {name: agnews-rules-twin, source: agnews-rules, label: label, true_label: label, levels: [0, 0.159]}
  - {name: chemprot-rules-twin, source: chemprot-rules, label: label, true_label: label, levels: [0, 0.444]}
  - {name: hausa-topics-twin, source: hausa-topics, label: label, true_label: label, levels: [0, 0.504]}
  - {name: semeval-llm-twin, source: semeval-llm, label: label, true_label: label, levels: [0, 0.563]}
  - {name: mr-llm-twin, source: mr-llm, label: label, true_label: label, levels: [0, 0.075]}
  - {name: noisy-ag-news-twin, source: noisy-ag-news, label: label, true_label: label, levels: [0, 0.1975]}
  - {name: weather-crowd-twin, source: weather-crowd, label: label, true_label: label, levels: [0, 0.32]}
  - {name: movies-crowd-twin, source: movies-crowd, label: label, true_label: label, levels: [0, 0.206]}
models:
  - svm
  - kind: fasttext
    seeds: [0]
    datasets: [trec-rules, agnews-rules, chemprot-rules, hausa-topics, semeval-llm, mr-llm,
               noisy-ag-news, weather-crowd, movies-crowd]
noise: [flip, confusable, systematic]
seeds: [0, 1, 2]
evaluate: [clean, dirty-cv]
folds: 5
