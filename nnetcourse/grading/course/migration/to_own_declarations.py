"""From format 2, whose declarations and subject were the package's, to a course that has its own.

It only adds files, so it can be repeated.
"""

import json
from contextlib import suppress
from pathlib import Path

from nnetcourse import subject
from nnetcourse.exercises import registry
from nnetcourse.exercises.keys.recording import assignments_in
from nnetcourse.files import files_in, hash_files, write_together
from nnetcourse.grading.course import packaged, policy_edits
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course
from nnetcourse.notebook import cells
from nnetcourse.notebook.editions import Copy

#: Where the releases up to 0.2.0 kept one hash of each assignment that they had copied.
RECEIPTS = "sources"


def migrate(course: Course, original: Course) -> None:
    """``course`` is the ``original``, or a copy of its material."""
    copy = Copy(course.root, course.editions_file)
    _note_receipts(course, copy)
    files = packaged.questions()
    if not course.lessons_folder.is_dir():
        for lesson in packaged.lessons():
            files |= packaged.lesson(lesson)
    for folder in (course.lessons_folder, *(course.source(name).parent for name in course.assignments())):
        for assignment in _checked_in(folder):
            files |= packaged.declarations(assignment, folder.relative_to(course.root).as_posix())
    for name, content in files.items():
        copy.offer(name, content, apart=True)
    write_together(copy.changes() | {course.root / subject.FIRST_POLICY: packaged.rules()})
    _list_the_notebooks(course, original)
    write_config(course.root, course.identity.course_id)


def _checked_in(folder: Path) -> list[str]:
    code = []
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(cells.Unreadable):
            code += [cell.source for cell in cells.read(path) if cell.kind == "code"]
    return [name for name in assignments_in(code) if registry.packaged().home_of(name)]


def _note_receipts(course: Course, copy: Copy) -> None:
    for receipt in sorted((course.private / RECEIPTS).glob("*.json")):
        folder, digest = course.source(receipt.stem).parent, json.loads(receipt.read_bytes())["hash"]
        if given := copy.given(f"source/{receipt.stem}/{receipt.stem}.ipynb"):
            continue
        given.append(digest)
        if folder.is_dir() and hash_files(folder, files := files_in(folder)) == digest:
            for path in files:
                copy.note(path.relative_to(course.root).as_posix(), path.read_bytes())


def _list_the_notebooks(course: Course, original: Course) -> None:
    """Every notebook of a folder was part of its assignment. Those that were released go on being so."""
    changes: dict[tuple[str, ...], list[str]] = {}
    for name in course.assignments():
        master = course.source(name)
        released = sorted(path.name for path in original.release(name).parent.glob("*.ipynb"))
        kept = [file for file in released if master.with_name(file).is_file()]
        if kept and kept != [master.name] and (len(kept) > 1 or master.exists()):
            changes["tareas", name, "archivos"] = kept
    if changes:
        policy_edits.edit(course, changes)
