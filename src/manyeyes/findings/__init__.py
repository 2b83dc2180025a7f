"""Turns the reviewers' claims into one ranked list of findings.

`merge.py` is the way in. It has `locate.py` find each quote, and `grouping.py` gather the claims about one problem.
`recall.py` recognises a finding of an earlier review. The other modules serve these.
"""
