"""Removing the items whose removal shows no loss."""
