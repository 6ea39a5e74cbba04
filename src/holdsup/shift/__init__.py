"""Estimating class prevalence under prior shift: quantifiers, protocols and error measures.

Names load when first used, so that reading a stored result does not import scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
