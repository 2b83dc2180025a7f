"""What every layer shares: frozen types, events, problems and a few small helpers."""
