"""The package's course, as the files that an instructor's gets of it, by their paths there."""

from nnetcourse import subject
from nnetcourse.exercises import registry
from nnetcourse.exercises.keys.recording import assignments_in
from nnetcourse.notebook import cells
from nnetcourse.paths import COURSE


def rules() -> bytes:
    return (COURSE / subject.POLICY_FILE).read_bytes()


def lessons() -> list[str]:
    return sorted(path.stem for path in COURSE.glob(f"{registry.LESSONS}/*.ipynb"))


def lesson(name: str) -> dict[str, bytes]:
    """Its notebook, and then its declarations."""
    notebook = f"{registry.LESSONS}/{name}.ipynb"
    files = {notebook: (COURSE / notebook).read_bytes()}
    for assignment in assignments_in(
        cell.source for cell in cells.read(COURSE / notebook) if cell.kind == "code"
    ):
        files |= declarations(assignment, registry.LESSONS)
    return files


def declarations(assignment: str, folder: str) -> dict[str, bytes]:
    """With its own copy of the modules that it shares, so that editing one assignment changes no other."""
    return {
        f"{folder}/{name}": content
        for bundle in registry.packaged().bundles(assignment)
        for name, content in bundle.files.items()
    }


def questions() -> dict[str, bytes]:
    return {
        f"{registry.QUESTIONS}/{name}": content
        for bundle in registry.packaged().question_bundles
        for name, content in bundle.files.items()
    }
