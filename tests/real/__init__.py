"""Tests against real programs. See docs/testing.md."""
