"""The corpora and word vectors that can be fetched by name, with their credit and terms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sweep.data.catalogue import converters
from sweep.study.datasets import DatasetEntry


@dataclass(frozen=True, kw_only=True)
class Item:
    """Something that can be fetched: where it is, who made it, and on what terms."""

    about: str
    credit: str
    terms: str
    url: str
    sha256: str | None = None
    by_hand: str | None = None  # the file to get, where `url` is a page that asks for consent


@dataclass(frozen=True, kw_only=True)
class CorpusItem(Item):
    """A corpus, with the function that converts its files into rows."""

    rows: Callable[[Path], converters.Rows]
    size: int | None = None  # rows, where that is known


@dataclass(frozen=True, kw_only=True)
class VectorsItem(Item):
    """A set of word vectors. It is a fastText model, unless it is a `GloveItem`."""


@dataclass(frozen=True, kw_only=True)
class GloveItem(VectorsItem):
    """GloVe vectors of `dim` numbers each, in the file `member` of an archive."""

    member: str
    dim: int


_UCI = "https://archive.ics.uci.edu"

CATALOGUE: dict[str, Item] = {
    "20news": CorpusItem(
        about="18,828 posts in 20 newsgroups",
        credit="Ken Lang",
        terms="No licence is stated; the posts name real people",
        url="http://qwone.com/~jason/20Newsgroups/20news-18828.tar.gz",
        sha256="380962ab5174e64eb8fee393d539d0793e03eb2b59a69df2318398935f4a48e2",
        rows=converters.newsgroups,
        size=18_828,
    ),
    "yelp-2016": CorpusItem(
        about="Yelp reviews dated 2016, labelled by stars",
        credit="Yelp and its reviewers",
        terms="Yelp's dataset terms, which you accept on its page",
        url="https://business.yelp.com/data/resources/open-dataset/",
        by_hand="yelp_academic_dataset_review.json",
        rows=converters.yelp_2016,
    ),
    "reuters": CorpusItem(
        about="21,578 news articles of 1987, without labels",
        credit="Reuters, Carnegie Group, David Lewis",
        terms="For research only",
        url="https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
        sha256="3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30",
        rows=converters.reuters,
        size=21_578,
    ),
    "farm-ads": CorpusItem(
        about="Stemmed adverts from farming sites, accepted or not",
        credit="Mesterharm and Pazzani",
        terms="See its page in the UCI repository",
        url=f"{_UCI}/static/public/218/farm+ads.zip",
        rows=converters.farm_ads,
    ),
    "nsf-abstracts": CorpusItem(
        about="Abstracts of NSF awards (part 3 of 1990 to 2003), labelled by division",
        credit="US National Science Foundation",
        terms="See its page in the UCI repository",
        url=f"{_UCI}/ml/machine-learning-databases/nsfabs-mld/Part3.zip",
        rows=converters.nsf_abstracts,
    ),
    "legal-cases": CorpusItem(
        about="Cases of the Federal Court of Australia, without labels",
        credit="Galgani, Compton and Hoffmann",
        terms="Must not be passed on",
        url=f"{_UCI}/ml/machine-learning-databases/00239/corpus.zip",
        rows=converters.legal_cases,
    ),
    "imdb": CorpusItem(
        about="50,000 film reviews, pos or neg, with the published split",
        credit="Maas et al. 2011",
        terms="No licence is stated; the authors ask to be cited",
        url="http://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
        sha256="c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
        rows=converters.imdb,
        size=50_000,
    ),
    "rutweets": CorpusItem(
        about="Russian tweets, positive or negative, without brackets or repeats",
        credit="Yuliya Rubtsova",
        terms="See its page; the tweets name real people",
        url="http://study.mokoron.com/",
        by_hand="positive.csv and negative.csv",
        rows=converters.rutweets,
    ),
    "glove-100d": GloveItem(
        about="100-dimensional GloVe 6B word vectors",
        credit="Pennington, Socher and Manning",
        terms="See the GloVe project's page",
        url="http://nlp.stanford.edu/data/glove.6B.zip",
        member="glove.6B.100d.txt",
        dim=100,
    ),
    **{
        f"fasttext-{code}": VectorsItem(
            about=f"fastText's 300-dimensional {language} vectors, with subwords; about 7 GB",
            credit="Grave, Bojanowski, Gupta, Joulin and Mikolov",
            terms="CC BY-SA 3.0",
            url=f"https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.{code}.300.bin.gz",
        )
        for code, language in (("en", "English"), ("ru", "Russian"))
    },
}

COMPOSITIONS: dict[str, tuple[DatasetEntry, ...]] = {
    # The paper gives the total of 115,438 and not the shares. These limits are our reading.
    "synthetic": (
        DatasetEntry(name="20news"),
        DatasetEntry(name="yelp-2016", limit=40_000),
        DatasetEntry(name="reuters"),
        DatasetEntry(name="farm-ads"),
        DatasetEntry(name="nsf-abstracts", limit=30_889),
    ),
}
