"""Renderers: result.json in, text out, and no I/O."""
