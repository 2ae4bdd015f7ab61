"""What a notebook and the sandbox get of a course's declarations."""
