"""Running a student's code in a confined, capped process. docs/grading-internals.md has the design.

Trusted side: ``session`` (a notebook's state, across restarts), ``supervisor`` (one worker and its caps),
``listener`` and ``launcher``. Student's side: ``forkserver``, ``worker``, ``shell`` and ``ordinary``,
confined by ``confinement``.
"""
