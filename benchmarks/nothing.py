class Nothing:
    """The model of an empty cell."""

    def fit(self, texts: list[str], labels: list[str]) -> None:
        self.label = labels[0]

    def predict(self, texts: list[str]) -> list[str]:
        return [self.label] * len(texts)
