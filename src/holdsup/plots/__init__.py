"""Displays: each holds numbers, and `plot(ax=)` draws them. Each is imported when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
