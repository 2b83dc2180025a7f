"""A copy of a reviewed Word file, with the findings as comments. Start at comments.py."""
