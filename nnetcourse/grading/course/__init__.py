"""What a course stores, and the one reading of each: its directory, policy, journal and gradebook."""
