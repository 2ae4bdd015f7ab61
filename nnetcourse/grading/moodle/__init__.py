"""What Moodle writes and expects."""
