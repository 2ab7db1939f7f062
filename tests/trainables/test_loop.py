"""The options of the training loop, and the alphabet."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from tests.support import tickets
from trainables.alphabet import UNKNOWN, Alphabet
from trainables.model import Training
from trainables.models.char_cnn import CharCnn
from trainables.models.word_cnn import WordCnn
from trainables.neural.adam import Adam
from trainables.neural.loop import set_aside
from trainables.texts import Texts

TEXTS = Texts.of(list(tickets(200)["text"]))
RANDOM_LABELS = Training(TEXTS, np.random.default_rng(0).integers(0, 2, 200), 2)
SMALL = CharCnn(filters=32, window=5, decay=False, dropout=0, learning_rate=0.01)


def test_early_stopping_ends_an_overfit_and_goes_back_to_the_best_epoch():
    stopped = replace(SMALL, epochs=50, patience=3).fit(RANDOM_LABELS)
    assert len(stopped.losses) < 25
    at_best = replace(SMALL, epochs=len(stopped.losses) - 3, patience=3).fit(RANDOM_LABELS)
    np.testing.assert_array_equal(stopped.scores(TEXTS), at_best.scores(TEXTS))


def test_the_validation_part_is_a_tenth_and_shares_no_text_with_the_rest():
    twice = RANDOM_LABELS.take(np.arange(400) % 200)
    rest, aside = (
        part.texts.strings.to_pylist() for part in set_aside(twice, np.random.default_rng(0))
    )
    assert (len(rest), len(aside)) == (360, 40)
    assert not set(rest) & set(aside)


def test_each_epoch_after_the_first_trains_on_fresh_texts():
    asked = []

    def telling(epoch):
        asked.append(epoch)
        return Texts.of(["ab"[label] * 9 for label in RANDOM_LABELS.labels])

    losses = replace(SMALL, epochs=3).fit(replace(RANDOM_LABELS, fresh=telling)).losses
    assert asked == [1, 2]
    assert losses[2] < 0.1 < 0.6 < losses[0]


def test_gradients_are_clipped_as_pytorch_clips_them():
    def trained(ours):
        torch.manual_seed(0)
        network = torch.nn.Linear(3, 2)
        optimizer = Adam(network) if ours else torch.optim.Adam(network.parameters(), 0.1)
        for scale in (100, 0.001, 5):
            network(torch.ones(3)).square().sum().mul(scale).backward()
            if not ours:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step(*[0.1, 0.5] * ours)
            network.zero_grad()
        return list(network.parameters())

    torch.testing.assert_close(trained(ours=True), trained(ours=False))


@pytest.mark.parametrize(("most", "expected"), [(9, [3, 2, UNKNOWN, 4, UNKNOWN]), (2, [3, 2])])
def test_the_alphabet_is_the_training_texts_common_characters_of_any_script(most, expected):
    alphabet = Alphabet.of(pa.array(["Яяя猫猫🙂" * 5000, "z"], pa.large_string()))
    assert alphabet.letters == "я猫🙂"
    assert alphabet.encode(pa.array(["猫Яz🙂q"], pa.large_string()), most).ids.tolist() == expected


class Kept:
    """A checkpoint that keeps every state, and resumes from the one that it was made with."""

    def __init__(self, resumed=None):
        self.load, self.states = lambda: resumed, []

    def offer(self, state):
        self.states.append(state())


@pytest.mark.parametrize(
    "model",
    [WordCnn(epochs=4), replace(SMALL, epochs=50, patience=3, dropout=0.1)],
    ids=["sparse", "stopping"],
)
def test_a_fit_that_resumes_ends_as_an_unbroken_one(model):
    training = replace(RANDOM_LABELS, fresh=lambda epoch: TEXTS.take(np.arange(200) ^ epoch % 2))
    unbroken = model.fit(replace(training, checkpoint=(first := Kept())))
    resumed = model.fit(replace(training, checkpoint=(later := Kept(first.states[-2]))))
    assert len(later.states) == 1
    assert resumed.losses == unbroken.losses
    np.testing.assert_array_equal(resumed.scores(TEXTS), unbroken.scores(TEXTS))


def test_pytorchs_random_state_and_thread_count_stay_as_the_caller_had_them():
    torch.manual_seed(123)
    random_state, threads = torch.get_rng_state(), torch.get_num_threads()
    model = replace(SMALL, epochs=1, dropout=0.1)
    classifier = model.fit(replace(RANDOM_LABELS, threads=threads + 1))
    classifier.scores(TEXTS)
    model.restore(classifier.state(), 2).scores(TEXTS)
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), random_state)
