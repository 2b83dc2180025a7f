"""The one way out to the console and to a run's folder."""
