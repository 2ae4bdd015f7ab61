"""Calling the student's function under guard. Nothing here knows an expected value."""
