"""Turns a `Result` into each report format. formats.py lists the formats, and says how to add one.

Each format is one module or folder here, and shared/ holds what several of them need. A writer returns its text or
bytes, and the caller reads the round and stores the report. The only files that this package opens are the HTML
templates and their compiled form, which is kept in a folder that the caller names.
"""
