"""Bringing hand-ins into the journal: from Moodle, a folder, the exchange or ``submitted/`` itself."""
