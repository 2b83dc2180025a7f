"""Argument parsing. A command imports its body only when it runs."""
