"""A scheduled review of what was merged, which cannot report a false clean sweep. Start reading at run.py."""
