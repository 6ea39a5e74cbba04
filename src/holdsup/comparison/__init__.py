"""The pipelines from input to a Comparison, and the verdict."""
