"""Stand-ins for the vendors and for GitHub, and a rig to run the product in. They ship because selftest uses them."""
