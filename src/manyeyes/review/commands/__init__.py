"""The body of each command that runs a round or reads one back."""
