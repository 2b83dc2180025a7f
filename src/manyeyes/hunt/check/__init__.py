"""`hunt check`: is this all-zero report right? Start reading at command.py."""
