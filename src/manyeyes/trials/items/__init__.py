"""Skills and rules: reading them, and checking that they can load."""
