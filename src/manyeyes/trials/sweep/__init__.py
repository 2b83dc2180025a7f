"""Running the agent on the tasks, with and without a change."""
