"""GitHub: the client of its REST API, its pull requests, and the reviews posted on them."""
