"""From the answers to a published result."""
