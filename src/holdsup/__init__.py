"""Which method is best, and does that hold on every dataset, site and shift?"""

import lazy_loader

__version__ = "0.2.0"
# Names load when first used, so that `holdsup --help` starts at once. The stub lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
