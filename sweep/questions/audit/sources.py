"""Each source's coverage, and its true accuracy by the random sample."""

from collections.abc import Iterator

import pandas as pd

from sweep.checking.answers import Answers
from sweep.checking.estimates import in_quotes, on_sample, right, shown
from sweep.questions.audit.estimates import compare
from sweep.questions.audit.record import Figures, Source
from sweep.wording import counted, listed

_MOST_NAMED = 4
_FEWEST_TO_DOUBT = 20  # on fewer rows, a good source may well make no mistake
_NEARLY_ALL = 0.9  # of the checked rows. A rule may be right whenever it fires


def sources_of(answers: Answers) -> tuple[Source, ...] | None:
    """Judge each source that has a name. The one that is surest to be good comes first."""
    if not (answers.data.votes and (judged := answers.judged_votes)):
        return None
    every, rows, truth = answers.data.votes.table, answers.data.audited_rows, answers.truth
    counts = (
        every[every["row"].isin(rows)].groupby("source")["row"].nunique().drop("", errors="ignore")
    )
    sample = judged.table[judged.table["row"].isin([] if truth is None else truth.index)]
    # A source that gave one row two labels has said nothing of it.
    sample = sample.drop_duplicates(["row", "source", "label"])
    sample = sample.drop_duplicates(["row", "source"], keep=False).set_index("row")
    votes = {name: own["label"].astype("str") for name, own in sample.groupby("source")}

    def judge(name: str) -> Source:
        doubt = "since the draw" if name in judged.copied else None
        source = Source(name=name, coverage=counts[name] / len(rows), follows_answers=doubt)
        if truth is None or name not in votes or not (own := truth[votes[name].index]).count():
            return source
        hits = right(votes[name], own)
        if hits.all() and len(hits) >= max(_FEWEST_TO_DOUBT, _NEARLY_ALL * truth.count()):
            return source.model_copy(update={"follows_answers": "always"})
        return source.model_copy(
            update={"checked": len(hits), "true_accuracy": on_sample(hits, own)}
        )

    sources = sorted(
        map(judge, counts.index),
        key=lambda x: (-x.true_accuracy.low if x.true_accuracy else 1, -x.coverage, x.name),
    )
    if truth is not None and sources and sources[0].true_accuracy:
        sources = _with_rivals(sources, votes, truth)
    return tuple(sources) if len(sources) > 1 else None


def _with_rivals(
    sources: list[Source], votes: dict[str, pd.Series], truth: pd.Series
) -> list[Source]:
    """A source is behind the first if their intervals are apart, or it loses on the same rows.

    A row that only one of the two has labelled counts against the first, as a skipped row does.
    """
    first, *others = [each for each in sources if each.true_accuracy]
    behind = set()
    for other in others:
        pair = {x.name: votes[x.name].reindex(truth.index) for x in (first, other)}
        assert first.true_accuracy
        assert other.true_accuracy
        voted = pd.DataFrame(pair).notna()
        [test] = compare([pair], truth.where(voted.all(axis=1))[voted.any(axis=1)])
        p_value = (test.p_value_at_worst or test.p_value) * len(others)
        is_apart = first.true_accuracy.low > other.true_accuracy.high
        if is_apart or (test.better == first.name and p_value < 0.05):
            behind.add(other.name)
    return [
        x.model_copy(update={"may_be_best": x.name not in behind}) if x.true_accuracy else x
        for x in sources
    ]


def on_sources(figures: Figures) -> Iterator[str]:
    """Name the most accurate source, if the sample can tell one."""
    sources = figures.sources or ()
    if not (rivals := [each for each in sources if each.may_be_best]):
        return
    first, judged = rivals[0], sum(bool(each.true_accuracy) for each in sources)
    score = shown(first.true_accuracy)
    if first.coverage < 0.995:
        score += f" on the {coverage(first)} of the rows that it labels"
    among = f"your {counted(judged, 'source')}"
    if judged < len(sources):
        among = f"the {counted(judged, 'source')} that it can judge"
    names = listed([in_quotes(each.name) for each in rivals])
    if judged == 1:
        yield f"The sample can judge one source only: {names} has {score} right."
    elif len(rivals) == 1:
        yield f"The sample shows {names} to be the most accurate of {among}: {score}."
    else:
        names = names if len(rivals) <= _MOST_NAMED else f"{len(rivals):,} of them"
        yield f"The sample cannot tell which of {among} is the most accurate. {names} could be."


def on_copies(figures: Figures) -> Iterator[str]:
    """Name the sources that the sample must not judge."""
    reasons = {
        "always": "Every checked row agrees with {}. That may be the true label, or the origin of "
        "the answers, so the sample does not judge it.",
        "since the draw": "The votes that {} gave after the sample was drawn may be copies of its "
        "answers, and are not judged.",
    }
    for doubt, sentence in reasons.items():
        if names := [x.name for x in figures.sources or () if x.follows_answers == doubt]:
            yield sentence.format(listed(list(map(in_quotes, names))))


def coverage(source: Source) -> str:
    return f"{source.coverage:.1%}" if source.coverage >= 0.001 else "< 0.1%"
