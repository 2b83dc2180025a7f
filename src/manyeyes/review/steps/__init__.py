"""What follows the merge."""
