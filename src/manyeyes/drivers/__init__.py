"""The only code that reaches the network or starts a process."""
