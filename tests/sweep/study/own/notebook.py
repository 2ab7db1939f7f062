"""Code that is defined as in a notebook: in `__main__`, and with no file."""

CELL = """
import functools
ANSWER = "bug"
@functools.cache
def answer():
    return ANSWER
class Constant:
    def fit(self, texts, labels): pass
    def predict(self, texts): return [answer() for _ in texts]
"""


def notebook(cell):
    variables = {"__name__": "__main__"}
    exec(compile(cell, "cell", "exec"), variables)
    return variables
