from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.timing import line, timed
from trainables.texts import Texts
from trainables.vocabulary import Vocabulary


def counts(texts: list[str]) -> csr_matrix:
    tokens = Texts.of(texts).tokens
    return Vocabulary.of(tokens).counts(tokens)


def compare(texts: list[str]) -> str:
    ours, found = timed(lambda: counts(texts))
    theirs, expected = timed(lambda: CountVectorizer(token_pattern=r"\w+").fit_transform(texts))
    same = abs(found.nnz / expected.nnz - 1) < 0.001  # we also count emoji
    return line("Text to counts", ours, "CountVectorizer", theirs, same)
