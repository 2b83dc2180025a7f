"""Private memory between runs, in the home folder."""
