"""A queued task: its type, its settings, its course, who holds it, and its events."""
