import pytest

from sweep import BadInput
from sweep.privacy import private
from trainables.model import Needs

with private():
    from sweep.engine.resources import levelled, request, slots_for, with_share_of

GB = 2**30
LAPTOP, GPU_HOST = {"CPU": 4, "memory": 8 * GB}, {"CPU": 2, "GPU": 1, "memory": 4 * GB}


def test_a_neural_cell_takes_a_gpu_share_only_where_a_node_can_give_it():
    needs = Needs(seconds=1, memory_gb=2, gpu=0.25)
    assert request(needs, [LAPTOP], "") == {"CPU": 1, "memory": 2 * GB}
    assert request(needs, [LAPTOP, GPU_HOST], "") == {"CPU": 1, "memory": 2 * GB, "GPU": 0.25}
    assert "GPU" not in request(Needs(seconds=1, memory_gb=2), [GPU_HOST], "")


def test_a_gpu_that_only_the_autoscaler_knows_of_is_asked_for():
    needs, head = Needs(seconds=1, memory_gb=2, gpu=0.25), {"memory": GB}
    assert request(needs, [head], "", can_start=lambda wanted: True)["GPU"] == 0.25
    assert "GPU" not in request(needs, [head], "", can_start=lambda wanted: "GPU" not in wanted)


def test_a_request_must_fit_on_one_node():
    with pytest.raises(BadInput, match="a cell asks for 1 CPUs and 10 GB"):
        request(Needs(seconds=1, memory_gb=10), [LAPTOP, GPU_HOST], "a cell")


@pytest.mark.parametrize(("vectors_gb", "workers"), [(0, 4), (2, 4), (5, 3), (6.5, 1), (20, 1)])
def test_a_nodes_workers_ask_for_one_copy_of_the_vectors_between_them(vectors_gb, workers):
    wanted = with_share_of(int(vectors_gb * GB), {"CPU": 1, "memory": GB}, [LAPTOP])
    assert slots_for(wanted, [LAPTOP]) == workers
    assert workers * wanted["memory"] / GB == pytest.approx(min(workers + vectors_gb, 8))


def test_requests_become_the_same_only_where_that_costs_no_worker():
    requests = {str(gb): {"CPU": 1, "memory": gb * GB} for gb in (1, 2, 3, 4)}
    requests["gpu"] = {"CPU": 1, "memory": GB, "GPU": 0.5}
    slots = {"1": 4, "2": 4, "3": 2, "4": 2, "gpu": 2}
    assert levelled(requests, slots) == requests | {"1": requests["2"], "3": requests["4"]}
