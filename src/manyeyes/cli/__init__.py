"""Parses arguments. A command's body is imported only when it runs."""
