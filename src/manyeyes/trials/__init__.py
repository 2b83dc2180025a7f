"""Measures whether a skill or a rule makes a coding agent better."""
