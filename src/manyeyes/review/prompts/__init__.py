"""Turns material and instructions into tasks that the privacy gate has cleared."""
