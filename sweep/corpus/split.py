"""The one split that all cells of a dataset share."""

from noise.draws import Draws
from sweep.corpus.index import Index

TEST_SHARE = 0.3


def stratified(index: Index) -> tuple[Index, Index]:
    """Training and test rows. Identical texts stay together, in the class of the first of them."""
    groups = index.groupby("hash", sort=False).agg(
        id=("id", "first"), label=("label", "first"), rows=("id", "size")
    )
    groups = groups.iloc[Draws(0, "split").uniform(groups["id"].to_numpy()).argsort()]
    of_class = groups.groupby("label")["rows"]
    # A group is tested on if its middle falls within the share, so a class's last one never is.
    middle = of_class.cumsum() - groups["rows"] / 2
    tested = index["hash"].isin(groups.index[middle < TEST_SHARE * of_class.transform("sum")])
    return index[~tested], index[tested]
