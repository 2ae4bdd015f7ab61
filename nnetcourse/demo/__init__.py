"""``nnetcourse demo``, and its fictional class."""
