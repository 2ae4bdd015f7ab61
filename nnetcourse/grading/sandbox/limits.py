"""What a submission may use."""

from dataclasses import dataclass

MB = 2**20
#: Files and folders in the scratch folder.
MAX_FILES = 2000
#: One message from a worker.
MAX_MESSAGE = 8 * MB
#: The text, and the rich output, that one cell keeps.
MAX_TEXT = 20_000
MAX_DISPLAY = 3 * MB


@dataclass(frozen=True)
class Limits:
    """The caps that a course may change."""

    #: CPU seconds of one cell. None leaves it to the assignment.
    cell_seconds: float | None = None
    #: Beyond what the preloaded libraries take.
    memory_mb: float = 2048
    disk_mb: float = 128
    #: Processes and threads alive at once.
    tasks: float = 32
