name: defences
description: Which defence survives which noise, with real transcripts and real wrong labels among the tests.
datasets:
  # Spoken commands as they were written. Then the same models on a recogniser's transcripts.
  - {name: snips-asr, levels: [0, 0.3]}
  - {name: snips-transcripts, source: snips-asr, test_text: noisy_text, levels: [0]}
  # Models train on real wrong labels, from people and from rules, and are tested on the true ones.
  - {name: noisy-ag-news, label: noisy_label, true_label: label, limit: 4000, levels: [0]}
  - {name: trec-rules, label: noisy_label, true_label: label, levels: [0]}
models:
  - svm
  - &small {kind: word-cnn, dim: 48, filters: 48, batch_size: 64, remedies: [none]}
  - {<<: *small, name: word-cnn-gce, loss: gce}
  - {<<: *small, name: word-cnn-sce, loss: sce}
  - {<<: *small, name: word-cnn-smoothed, label_smoothing: 0.1}
remedies:
  - none
  - {kind: augment, name: augment-typos, noise: typos, level: 0.1}
  - {kind: augment, name: augment-ocr, noise: ocr, level: 0.1}
  - {kind: augment, name: augment-word-drop, noise: word-drop, level: 0.25}
  - spellcheck
  - prune
noise: [flip]
test_noise:
  - {kind: typos, levels: [0.1]}
  - {kind: ocr, levels: [0.1]}
  - {kind: word-drop, levels: [0.25]}
seeds: [0, 1, 2, 3, 4]
evaluate: [clean]
