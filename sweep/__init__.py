"""Run a study: dataset × model × noise × level × seed."""

from sweep.api import run
from sweep.errors import BadInput

__all__ = ["BadInput", "run"]
