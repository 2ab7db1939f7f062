import pytest

from sweep.stats.equal_rates import Dose, are_equal, nearest_in_rate

TYPOS = [Dose("typos", 0.1, 0.185, 16.2), Dose("typos", 0.2, 0.33, 36.7)]
OCR = [Dose("ocr", 0.1, 0.1, 7.0), Dose("ocr", 0.2, 0.195, 17.0)]


def test_kinds_are_paired_by_their_rates_and_not_by_their_levels():
    chosen = nearest_in_rate([*TYPOS, *OCR, Dose("mojibake", 0.2, 0.001, 0.1)])
    assert chosen == [OCR[1], TYPOS[0]] and are_equal(chosen)


def test_of_several_equal_rates_the_highest_is_taken():
    doses = [Dose(noise, rate, rate, 1) for noise in "ab" for rate in (0.1, 0.3, 0.2)]
    assert [each.rate for each in nearest_in_rate(doses)] == [0.3, 0.3]


def test_without_equal_rates_the_nearest_are_given():
    chosen = nearest_in_rate([TYPOS[1], *OCR])
    assert chosen == [TYPOS[1], OCR[1]] and not are_equal(chosen)


@pytest.mark.parametrize(
    ("rate", "loss", "costs_more"),
    [(0.1, 11, True), (0.2, 11, True), (0.21, 15, True), (0.21, 10.2, False), (0.3, 90, False), (0.1, 9, False)],
)  # fmt: skip
def test_a_kind_costs_more_only_if_a_higher_rate_cannot_be_the_reason(rate, loss, costs_more):
    assert Dose("a", 1, rate, loss).costs_more_than(Dose("b", 1, 0.2, 10)) == costs_more
