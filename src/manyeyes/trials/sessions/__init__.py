"""What the user's real sessions show."""
