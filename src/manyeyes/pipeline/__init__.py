"""Plan, review, implement, test and oversee, with a person in control.

`starting` queues a task, `dispatching` claims it, and `runner` takes it through its `phases`.
"""
