"""A queued task: its type, its settings, its transitions, who holds it, and its events."""
