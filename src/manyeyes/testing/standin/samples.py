"""A file with one bug, and two valid reviews of it."""

SAMPLE_CODE = """\
def find_user(db, name):
    return db.execute("SELECT * FROM users WHERE name = '" + name + "'")
"""

GOOD_REVIEW = """\
### [high] The name goes into the SQL text
Where: users.py:2
Quote: db.execute("SELECT * FROM users WHERE name = '" + name + "'")
Why: A name with a quote in it changes the query.
Fix: Pass the name as a parameter.

## UNASKED
Nothing.

REVIEW-COMPLETE
"""

CLEAN_REVIEW = """\
No findings.

## UNASKED
Nothing.

REVIEW-COMPLETE
"""
