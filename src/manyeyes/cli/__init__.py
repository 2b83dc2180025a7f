"""Parses arguments. main.py is the entry point, and app.py lists the commands.

Each command imports its body only when it runs, so that --help and a plain round start quickly.
"""
