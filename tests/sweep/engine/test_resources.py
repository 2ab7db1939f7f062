import pytest

from sweep import BadInput
from sweep.privacy import private
from trainables.model import Needs

with private():
    from sweep.engine.resources import request

GB = 2**30
LAPTOP, GPU_HOST = {"CPU": 4, "memory": 8 * GB}, {"CPU": 2, "GPU": 1, "memory": 4 * GB}


def test_a_neural_cell_takes_a_gpu_share_only_where_a_node_can_give_it():
    needs = Needs(seconds=1, memory_gb=2, gpu=0.25)
    assert request(needs, [LAPTOP], "") == {"CPU": 1, "memory": 2 * GB}
    assert request(needs, [LAPTOP, GPU_HOST], "") == {"CPU": 1, "memory": 2 * GB, "GPU": 0.25}
    assert "GPU" not in request(Needs(seconds=1, memory_gb=2), [GPU_HOST], "")


def test_a_request_must_fit_on_one_node():
    with pytest.raises(BadInput, match="a cell asks for 1 CPUs and 10 GB"):
        request(Needs(seconds=1, memory_gb=10), [LAPTOP, GPU_HOST], "a cell")
