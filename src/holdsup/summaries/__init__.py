"""What may be said of an uncertain value, given how its uncertainty is represented.

`draws` and `scoring` work on NumPy arrays; the names in the stub work on labelled ones.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
