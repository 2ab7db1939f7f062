name: large-corpus
description: The study of Apostolova and Kreek (2018), on 688,507 Korean film reviews.
datasets:
  - name: naver-movies
    # Five stars, as Yelp has.
    label_map: {"1": "1", "2": "1", "3": "2", "4": "2", "5": "3", "6": "3", "7": "4", "8": "4",
                "9": "5", "10": "5"}
    filler: 20news
models:
  - {kind: word-cnn, name: cnn, epochs: 1, batch_size: 256}
  - {kind: fasttext, epochs: 5, learning_rate: 0.1}
  - {kind: svm, min_df: 6, max_df: 0.5}
noise: [historical]
levels: [0, 0.1, 0.25, 0.5, 0.75]
seeds: [0]
evaluate: [clean, dirty-cv]
folds: 2
