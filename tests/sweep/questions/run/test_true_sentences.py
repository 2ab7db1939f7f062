"""Whatever the results are, each sentence about them is true.

The sentences are read back as a person would read them, and checked by plain arithmetic on the
numbers of documents that the made-up models got right.
"""

import re
from fractions import Fraction
from statistics import mean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.sweep.questions.run.made_up import BASELINE, made_up, sentences

DOCUMENTS, LEVEL = 200, 0.2
NOISY = ("noisy", LEVEL)
# How a sentence names its score, and that score's training level and evaluation.
SCORES = {
    "Trained with {} and tested on clean text": (LEVEL, "clean"),
    "Trained with no added noise and tested with {}": (0, NOISY),
    "Trained with {} and tested with the same text noise": (LEVEL, NOISY),
}

RATES = {  # the same for every kind
    "rate_wrong_labels": 0.0,
    "rate_changed_characters": lambda table: table["level"],
    "test_rate_changed_characters": lambda table: table["test_level"].fillna(0),
}


def study(models, noises, seeds, right):
    """Give the documents that each score has right. `right` chooses them, or None for a failure."""
    counts = {}
    for model in models:
        start = {name: [right(model, None, 0, name) for _ in range(seeds)] for name in ("clean", "dirty-cv")}  # fmt: skip
        for noise in noises:
            counts |= {(model, noise, 0, name): own for name, own in start.items()}
            for place in (*SCORES.values(), (LEVEL, "dirty-cv")):
                counts[model, noise, *place] = [right(model, noise, *place) for _ in range(seeds)]
    return counts


@st.composite
def studies(draw):
    """Few distinct scores, so that ties, small leads and losses of just 5 points are common."""
    pool = draw(
        st.lists(st.sampled_from([160, 160, 164, 165, 150, 151, 120, 60, None]), min_size=1)
    )
    rng = draw(st.randoms(use_true_random=True))
    models, noises = "abc"[: draw(st.integers(1, 3))], ["x", "y", "z"][: draw(st.integers(1, 3))]
    return study(models, noises, draw(st.integers(1, 3)), lambda *_: rng.choice(pool))


def whole(counts, model, noises, places):
    """Give the seeds on which a model has all of these scores."""
    own = [counts[model, noise, *place] for noise in noises for place in places]
    return {seed for seed, each in enumerate(zip(*own, strict=True)) if None not in each}


def accuracy(counts, seeds, *score):
    return Fraction(sum(counts[score][seed] for seed in seeds), DOCUMENTS * len(seeds))


def is_shown(text, value):
    return float(text) == pytest.approx(100 * float(value), abs=0.0501)


def names(text):
    return set(re.split(", | and ", text))


def comparable(counts, models, noises, place):
    seeds = {model: whole(counts, model, noises, [(0, "clean"), place]) for model in models}
    seeds = {model: own for model, own in seeds.items() if own}
    shared = set.intersection(*seeds.values())
    return {model: shared or own for model, own in seeds.items()}


def check_loss(counts, models, noise, place, said):
    ends = {}
    for model in models:
        if seeds := whole(counts, model, [noise], [(0, "clean"), place]):
            ends[model] = [accuracy(counts, seeds, model, noise, *x) for x in ((0, "clean"), place)]
    assert bool(said) == bool(ends)
    told = re.findall(r"(\w) (?:goes from ([\d.]+)% to|scores) ([\d.]+)%", said)
    assert {model for model, *_ in told} == set(ends)
    for model, start, end in told:
        assert is_shown(start or end, ends[model][0]) and is_shown(end, ends[model][1])
    assert set(re.findall(r"\b0\.\d+\b(?!%)", said)) <= {str(LEVEL)}  # no level that was not run
    weak = re.search(r"as well as (.*)\.", said)
    assert (names(weak[1]) if weak else set()) == {
        model for model, (_, end) in ends.items() if float(end) <= BASELINE
    }


def check_ranking(counts, models, noises, place, said):
    seeds = comparable(counts, models, noises, place)
    areas = {
        model: mean(accuracy(counts, own, model, n, *x) for n in noises for x in ((0, "clean"), place))
        for model, own in seeds.items()
    }  # fmt: skip
    told = said.removeprefix("the accuracy of ")
    top, score = re.match(r"(.*?) (?:has the|tie for|is)\D*([\d.]+)%", told).groups()
    assert names(top) == {model for model, area in areas.items() if area == max(areas.values())}
    assert is_shown(score, max(areas.values()))
    left_out = re.search("leaves out (.*), for", said)
    assert (names(left_out[1]) if left_out else set()) == set(models) - set(areas)
    for other in set(areas) - {top} if "beyond" in said else ():
        # The exact test needs six documents at least, and a lead that all seeds reverse is none.
        tested = set.intersection(*(whole(counts, x, noises, [(0, "clean"), place]) for x in (top, other)))  # fmt: skip
        ahead = {
            document
            for noise in noises
            for x in ((0, "clean"), place)
            for seed in tested
            for document in range(counts[other, noise, *x][seed], counts[top, noise, *x][seed])
        }
        assert len(ahead) >= 6
        assert len(tested) > 1 or "on one seed" in said


def check_worst_noise(counts, models, noises, place, said):
    seeds = comparable(counts, models, noises, place)
    lost = {
        noise: mean(
            accuracy(counts, own, model, noise, 0, "clean") - accuracy(counts, own, model, noise, *place)
            for model, own in seeds.items()
        )
        for noise in noises
    }  # fmt: skip
    told = re.findall(r"(under 0.1|\S+) points to (\w) at", said)
    assert [lost[noise] for _, noise in told] == sorted(lost.values(), reverse=True)
    for points, noise in told:
        assert is_shown(points.replace("−", "-").replace("under 0.1", "0"), lost[noise])
    most, second = sorted(lost.values(), reverse=True)[:2]
    assert ("None of these costs" in said) == (most <= 0)
    assert "may be chance" in said or not 0 < most == second
    if found := re.search(r"(\w) costs most", said):
        assert lost[found[1]] == most > second


def check_cross_validation(counts, said):
    gaps = {}
    for model, noise, level in {score[:3] for score in counts}:
        if seeds := whole(counts, model, [noise], [(level, "clean"), (level, "dirty-cv")]):
            dirty, clean = (accuracy(counts, seeds, model, noise, level, x) for x in ("dirty-cv", "clean"))  # fmt: skip
            gaps[model, noise if level else ""] = dirty - clean
    assert bool(said) == bool(gaps)
    if within := re.search(r"within ([\d.]+)", said):
        assert is_shown(within[1], max(map(abs, gaps.values())))
    for side, points, model, noise in re.findall(
        r"(above|below) \D*([\d.]+) points \((\w), (?:under (\w))?", said
    ):
        assert is_shown(points, gaps[model, noise] * (1 if side == "above" else -1))


@settings(max_examples=20)
@given(studies())
@example(study("ab", ["x", "y"], 2, lambda *_: 160)).via("no loss, and ties")
@example(study("a", ["x"], 1, lambda *score: 140 if score[2:] == (0, NOISY) else 160)).via(
    "one loss"
)
@example(study("ab", ["x", "y", "z"], 1, lambda model, *_: 160 + 5 * (model == "b"))).via("5 to 0")
@example(study("ab", ["x", "y"], 2, lambda *score: None if score[:2] == ("a", "y") else 150)).via(
    "a failure"
)
@example(study("a", ["x"], 2, lambda *_: None)).via("nothing finished")  # fmt: skip
def test_each_sentence_is_true_of_the_results(counts):
    scores = {place: [x and x / DOCUMENTS for x in own] for place, own in counts.items()}
    said = sentences(made_up(scores, DOCUMENTS, columns=RATES))
    models, noises = (sorted({place[axis] for place in counts}) for axis in (0, 1))

    def after(opening):
        return "".join(each.removeprefix(opening) for each in said if each.startswith(opening))

    for wording, place in SCORES.items():
        for noise in noises:
            check_loss(counts, models, noise, place, after(wording.format(f"{noise} at {LEVEL}") + ", "))  # fmt: skip
        for sentence in said:
            if found := re.fullmatch(wording.format("([xyz](?:(?:, | and )[xyz])*)") + ", (.*)", sentence):  # fmt: skip
                check_ranking(counts, models, sorted(names(found[1])), place, found[2])
        scored = [x for x in noises if any(any(counts[m, x, *place]) for m in models)]
        compared = noises if place[1] == "clean" else scored
        kinds = f"{len(compared)} kinds of text noise at about the same measured rate"
        if worst := after(wording.format(kinds)):
            check_worst_noise(counts, models, compared, place, worst)  # fmt: skip
        assert worst or len(noises) == 1 or any(None in own for own in counts.values())
    check_cross_validation(counts, after("Cross-validation"))

    failed = {(*place[:3], seed) for place, own in counts.items() for seed, x in enumerate(own) if not x}  # fmt: skip
    assert after("A score is missing in ").partition(" ")[0] == (str(len(failed)) if failed else "")
    if {len(own) for own in counts.values()} == {1} and any(map(any, counts.values())):
        assert after("Some figures rest on one seed")
    elif not failed:
        assert "one seed" not in " ".join(said)
