"""Checks of the installation: doctor and selftest."""
