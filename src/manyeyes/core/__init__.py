"""Frozen types, the event vocabulary and the problem catalogue."""
