"""Measuring a change until it has a verdict, and acting on that."""
