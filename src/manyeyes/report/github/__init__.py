"""A round as the review of a pull request on GitHub. Start at review.py."""
