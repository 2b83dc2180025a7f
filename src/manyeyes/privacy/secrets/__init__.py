"""The detectors of keys, tokens and passwords."""
