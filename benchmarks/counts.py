"""From texts to a vocabulary and a matrix of counts, on one core."""

from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import table_of
from benchmarks.timing import line, timed
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary


def counts(texts: list[str]) -> csr_matrix:
    tokens = Texts.of(texts).tokens
    return Vocabulary.of(tokens).counts(tokens)


def compare(name: str) -> str:
    texts = table_of(name)["text"].to_pylist()
    ours, found = timed(lambda: counts(texts), repeats=5)
    theirs, expected = timed(lambda: CountVectorizer(token_pattern=r"\w+").fit_transform(texts))
    same = abs(found.nnz / expected.nnz - 1) < 0.001  # we also count emoji
    return line(f"{name} to counts", ours, "CountVectorizer", theirs, same)


if __name__ == "__main__":
    print(*map(compare, ("imdb", "20news")), sep="\n")
