"""Advice on what to try, from a model if config.yaml names a `judge`. Nothing that decides a verdict imports this.

Each `trial advise` command has a module here. Its advice falls back on a rule of thumb, with `judged` false, when the
judge is off or fails.
"""
