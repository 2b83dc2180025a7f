"""The worker behind the `embedded` channel: one small local model, run in a process of its own."""
