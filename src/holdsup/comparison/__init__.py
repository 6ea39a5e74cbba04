"""The one pipeline from evidence to a Comparison, and the verdict."""
