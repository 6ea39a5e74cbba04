"""Metrics by site, and the paired bootstrap that compares models on them."""

import lazy_loader

# These load numba, which reading a file or a stored result does not need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
