"""`manyeyes report`: a finished round, read back and given another form."""
