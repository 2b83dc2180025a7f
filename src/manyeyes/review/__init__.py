"""One round, from material to report."""
