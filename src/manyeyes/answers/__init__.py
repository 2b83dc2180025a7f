"""Reads what a model wrote.

`check.py` decides whether an answer counts, `parse.py` takes a review apart into claims, and `edits.py` reads the
edits that a pipeline's model asks for. The other modules serve these three.
"""
