"""The repository that the user works in: git, its changes, and the files that Claude Code keeps there."""
