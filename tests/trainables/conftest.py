import pytest
import torch


@pytest.fixture(params=["cpu", "a GPU's code on the CPU", *["cuda"] * torch.cuda.is_available()])
def device(request, monkeypatch):
    """Each way in which a network computes. The CPU's tensors can take the branches of a GPU's."""
    if request.param in ("cpu", "cuda"):
        return request.param
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    return "cpu"
