"""The cycle that drafts a candidate, and keeps or buries it."""
