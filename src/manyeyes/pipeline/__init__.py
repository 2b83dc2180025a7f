"""Plan, review, implement, test and oversee, with a person in control."""
