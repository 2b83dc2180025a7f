"""Tasks: harvested from real fixes, and validated without a model."""
