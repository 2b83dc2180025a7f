"""The sites that host repositories and their pull requests, with one folder for each."""
