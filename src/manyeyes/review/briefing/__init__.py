"""What the reviewers are given: the material, the instructions, and the tasks made of them."""
