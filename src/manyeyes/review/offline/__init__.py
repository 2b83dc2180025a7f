"""The commands that call no model."""
