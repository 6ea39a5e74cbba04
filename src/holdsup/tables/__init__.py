"""From bytes to a table of cells as typed, and the checks on its labels. It knows no metric."""
