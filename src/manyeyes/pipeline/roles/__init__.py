"""Who plays each role, what each is shown and told, and what the overseer ruled."""
