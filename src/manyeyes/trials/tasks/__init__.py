"""Tasks: harvested from real fixes, and proved without a model."""
