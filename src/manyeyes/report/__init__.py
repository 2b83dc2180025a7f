"""Pure renderers of a plan and of a result."""
