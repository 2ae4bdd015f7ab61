"""A feedback page in the exchange ends by saying how settled its grade is, for «Mis tareas» to read."""

import re

_STATE = re.compile(rb"<!-- state: (\w+) -->\n\Z")


def with_state(page: bytes, state: str) -> bytes:
    return page + f"<!-- state: {state} -->\n".encode()


def state_of(page: bytes) -> str:
    """That of the student's ``Standing`` when the page was returned. Empty if it does not say."""
    found = _STATE.search(page)
    return found[1].decode() if found else ""
