"""How the reports of `audit` and `repair` write a share and a label."""

from sweep.store.audits import Interval
from sweep.wording import shortened


def shown(interval: Interval | None) -> str:
    """Write a share with its interval, as in "45.5% (38.7% to 52.4%)"."""
    if not interval:
        return "–"
    return f"{interval.estimate:.1%} ({interval.low:.1%} to {interval.high:.1%})"


def in_quotes(label: str) -> str:
    return f"“{shortened(label, 60)}”"
