"""What one would write in place of `noisesweep audit`: `python plain_audit.py FILE.csv OUT.csv`."""

import sys

import pandas as pd
from cleanlab.filter import find_label_issues
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

frame = pd.read_csv(sys.argv[1])
labels = pd.factorize(frame["label"])[0]
features = TfidfVectorizer().fit_transform(frame["text"])
model = LogisticRegression(max_iter=1000)
chances = cross_val_predict(model, features, labels, cv=5, method="predict_proba")
suspects = find_label_issues(labels, chances, return_indices_ranked_by="self_confidence", n_jobs=1)
frame.iloc[suspects].to_csv(sys.argv[2])
print((chances.argmax(1) == labels).mean())
