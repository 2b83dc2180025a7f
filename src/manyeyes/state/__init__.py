"""What manyeyes remembers between runs, in the home folder."""
