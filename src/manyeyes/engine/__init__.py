"""One call to one channel, judged by its content, and many of them at once."""
