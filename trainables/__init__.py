"""Text classifiers: texts in, class scores out.

Importing a model's parameters imports none of scikit-learn, fastText and PyTorch. Each is imported
by the `fit` that needs it, so that a study is checked at once and a worker loads only what it runs.
"""
