"""Advice from a model on what to try. It never changes a verdict."""
