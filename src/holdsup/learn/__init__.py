"""Explain and predict rankings from features. scikit-learn loads when a ranker is first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
