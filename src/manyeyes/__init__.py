"""Send one document or diff to several AI models, and get one merged, checked list of findings."""

__version__ = "0.1.0"
