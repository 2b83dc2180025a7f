"""Who can be called, and who will be: registry + flags + machine facts give a plan."""
