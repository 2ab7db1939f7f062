"""Where work runs: in this process, or on Ray. No other package imports Ray.

`choice.py` picks between `in_process.py` and `on_ray.py`, and the other modules serve the latter.
Enter `sweep.privacy.private()` before importing a module that imports Ray.
"""
