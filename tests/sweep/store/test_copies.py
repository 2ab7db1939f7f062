"""Which texts count as copies of one another."""

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from sweep.store.copies import first_copies


@given(st.lists(st.text("aAжЖéÉσςΣ猫🙂 \t\n\u00a0", max_size=3), max_size=40))
def test_copies_are_the_texts_that_are_equal_without_case_and_spacing(texts):
    plain = [" ".join(text.casefold().split()) for text in texts]
    assert first_copies(pa.array(texts, pa.string())).tolist() == list(map(plain.index, plain))
