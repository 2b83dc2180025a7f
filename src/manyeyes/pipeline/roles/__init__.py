"""Who takes each role, what each is shown and told, and the call itself."""
