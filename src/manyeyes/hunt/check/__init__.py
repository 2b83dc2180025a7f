"""`hunt check`: is this all-zero report right?"""
