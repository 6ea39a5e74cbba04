"""Which method is best, and does that hold on every dataset, site and shift?"""

__version__ = "0.1.0"
