"""Who can be called, and who will be. The registry, the selection and the machine's facts give a plan (plan.py)."""
