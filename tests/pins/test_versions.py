"""An output may change only together with its version. See `outputs.py`."""

import json

import pytest

from tests.pins.outputs import OUTPUTS, PINS


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_output_is_the_one_pinned_to_this_version(name):
    pins = json.loads(PINS.read_text())
    assert name in pins, "It has no pin yet. Run: python -m tests.pins.outputs"
    # Scores differ by rounding between kinds of CPU. A digest of noise is compared exactly.
    expected = pins[name] if isinstance(pins[name], str) else pytest.approx(pins[name], abs=1e-4)
    assert OUTPUTS[name]() == expected, "The output changed. Undo that, or raise the version."
