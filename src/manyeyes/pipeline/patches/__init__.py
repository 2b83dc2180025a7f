"""From a model's edits to a change that may be applied."""
