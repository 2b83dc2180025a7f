"""The detectors of personal data."""
