"""The instructor's commands. Each returns what it has to say."""
