"""The registry, what this machine has, and the plan that follows from both."""
