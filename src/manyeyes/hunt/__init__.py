"""A scheduled review of what was merged, which cannot report a false clean sweep."""
