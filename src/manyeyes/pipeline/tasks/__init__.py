"""A queued task: its type, options and steps, what comes next, what must hold first, and how it is shown."""
