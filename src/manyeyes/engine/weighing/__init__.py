"""Whether an answer counts."""
