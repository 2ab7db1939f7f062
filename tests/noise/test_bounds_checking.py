"""`make test` compiles every kernel with Numba's bounds checking. These tests show that it works."""

import numpy as np
import pytest
from numba import config

from noise.buffers import append, frozen
from noise.flag_positions import list_set_flags
from trainables.utf8 import decode

pytestmark = pytest.mark.skipif(not config.BOUNDSCHECK, reason="make test turns bounds checking on")

# Each kernel gets a short view of a long array, so that nothing is harmed if the check is missing.


def test_a_read_past_the_end_is_caught():
    half_a_letter = frozen(list("я".encode()), np.uint8)[:1]
    with pytest.raises(IndexError):
        decode(half_a_letter, np.uint64(0))


def test_a_copy_through_raw_pointers_is_caught():
    out, data = np.zeros(200, np.uint8), frozen(np.ones(100), np.uint8)
    assert append(out[:100], 0, data, 0, 100) == 100
    with pytest.raises(IndexError):
        append(out[:100], 1, data, 0, 100)


def test_a_vector_store_is_caught():
    with pytest.raises(IndexError):
        list_set_flags(np.ones(16, np.uint8), 8, np.zeros(16, np.int64)[:7])
