import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from noise.flag_positions import LANES, list_set_flags


@given(st.lists(st.booleans(), max_size=50))
def test_the_places_of_set_flags_are_numpys_and_nothing_is_written_beyond_the_room(chosen):
    room = len(chosen) + LANES
    flags, places = np.array(chosen + [1] * 2 * LANES, np.uint8), np.full(room + LANES, -1)
    found = list_set_flags(flags, len(chosen), places)
    assert list(places[:found]) == list(np.flatnonzero(chosen))
    assert (flags[room:] == 1).all() and (places[room:] == -1).all()
