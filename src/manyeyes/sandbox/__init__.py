"""A throwaway copy of a repository, the edits that may be made in it, and the checks that run there."""
