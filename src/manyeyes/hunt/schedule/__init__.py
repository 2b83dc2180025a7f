"""`hunt schedule`: a definition that a scheduler can run as it stands."""
