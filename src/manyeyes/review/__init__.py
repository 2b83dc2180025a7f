"""One round of review, from material to report. Begin with run.py."""
