"""From a sweep's results to a verdict."""
