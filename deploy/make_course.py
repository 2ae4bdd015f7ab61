"""Run by the set-up as the grader, never as root: makes or updates the course, and enrols the students.

It is passed to Python as text, because the grader cannot read the checkout. Its request comes on stdin.
"""

import json
import sys
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.gradebook import stock


def main() -> None:
    request = json.load(sys.stdin)
    solutions = request["solutions"] and Path(request["solutions"])
    try:
        done = init(Path(request["directory"]), solutions, course_id=request["course"])
    except CourseError as error:
        sys.exit(str(error))
    with stock(done.course) as gradebook:
        for login, details in request["students"].items():
            gradebook.update_or_create_student(login, **details)
    for label, names in (("nuevas", done.created), ("actualizadas", done.updated), ("sin tocar", done.kept)):
        if names:
            print(f"Tareas {label}: {', '.join(names)}.")


if __name__ == "__main__":
    main()
