"""Adam that moves only those rows of a sparse embedding that the batch has used.

`torch.optim` needs two optimisers for this, and its sparse one is not fused. Here the used rows
are gathered and go through the fused kernel together with the dense parameters.
"""

import torch
from torch import nn
from torch.optim.adam import adam


class Adam:
    """The Adam optimiser, for a network that may have both dense and sparse gradients."""

    def __init__(self, network: nn.Module) -> None:
        self._tensors = [
            (weights, torch.zeros_like(weights), torch.zeros_like(weights))
            for weights in network.parameters()
        ]
        self._steps = [torch.zeros((), device=weights.device) for weights in network.parameters()]

    @property
    def state(self) -> list[torch.Tensor]:
        """The weights, their moments and their step counts."""
        return [tensor for tensors in self._tensors for tensor in tensors] + self._steps

    @torch.no_grad()
    def step(self, learning_rate: float, clip_norm: float = 0) -> None:
        """Apply the gradients, scaled down to at most `clip_norm` if there is one; clear them."""
        parts, gradients, gathered, steps = [], [], [], []
        for whole, count in zip(self._tensors, self._steps, strict=True):
            gradient, whole[0].grad = whole[0].grad, None
            if gradient is None:  # as of an encoder's pooler
                continue
            steps.append(count)
            part = list(whole)
            if gradient.is_sparse:
                gradient = gradient.coalesce()
                rows, gradient = gradient.indices()[0], gradient.values()
                part = [tensor.index_select(0, rows) for tensor in whole]
                gathered.append((whole, rows, part))
            parts.append(part)
            gradients.append(gradient)

        if clip_norm:
            scale = (clip_norm / (nn.utils.get_total_norm(gradients) + 1e-6)).clamp(max=1)
            gradients = [gradient * scale for gradient in gradients]
        weights, means, squares = map(list, zip(*parts, strict=True))
        adam(
            *(weights, gradients, means, squares, [], steps),
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )
        for whole, rows, part in gathered:
            for tensor, moved in zip(whole, part, strict=True):
                tensor.index_copy_(0, rows, moved)
