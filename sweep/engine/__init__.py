"""Where work runs: in this process, or on Ray. No other package imports Ray.

`choice.py` picks between a plain loop and `on_ray.py`, which the other modules serve.
Enter `sweep.privacy.private()` before importing a module that imports Ray.
"""
