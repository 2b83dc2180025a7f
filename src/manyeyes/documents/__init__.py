"""Any input, as text that knows its place."""
