"""One call to one channel, and a fan-out of them: deadlines, retries, fallbacks, the budget and the verdict."""
