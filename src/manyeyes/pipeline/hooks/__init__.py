"""The hooks for Claude Code. The guard starts before every command, so nothing heavy is imported on its way."""
