"""The losses of the neural models. The robust ones learn less from a label that looks wrong."""

from torch import Tensor
from torch.nn.functional import nll_loss

from trainables.neural.options import LoopOptions

_Q = 0.7  # of generalised cross-entropy (Zhang and Sabuncu 2018)
_ALPHA, _LOG_ZERO = 0.1, -4  # of symmetric cross-entropy (Wang et al. 2019), whose beta is 1


def loss_of(logits: Tensor, labels: Tensor, options: LoopOptions, reduction: str) -> Tensor:
    """Give the loss that is expected if a share `label_smoothing` of the labels were random."""
    gains = logits.log_softmax(1)  # for each class, minus the loss if that were the row's label
    if options.loss == "gce":
        gains = (_Q * gains).expm1() / _Q
    elif options.loss == "sce":
        gains = _ALPHA * gains - _LOG_ZERO * gains.expm1()
    if options.label_smoothing:
        gains = gains.lerp(gains.mean(1, keepdim=True), options.label_smoothing)
    return nll_loss(gains, labels, reduction=reduction)
