"""What a result depends on: if it changes, the hand-ins are graded again."""

from dataclasses import replace

from nnetcourse.exercises import registry
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.sandbox.session import Session
from tests.grading.helpers import needs_isolation
from tests.office.helpers import ANA, XOR


@needs_isolation
def test_a_new_checker_grades_again(office, monkeypatch):
    office.hand_in({ANA: office.notebook()})
    assert "Corregidas ahora: 0" in office.run("grade", XOR)
    monkeypatch.setattr(registry, "package_hash", lambda: "otra")
    assert "Corregidas ahora: 1" in office.run("grade", XOR)


@needs_isolation
def test_the_cases_come_from_the_courses_secret(office, monkeypatch):
    def cases():
        asked, ask = [], Session.ask
        with monkeypatch.context() as patch:
            patch.setattr(Session, "ask", lambda *given: asked.append(given[2]["cases"]) or ask(*given))
            grade(Course.open(office.course.root), XOR, [ANA], force=True)
        return asked

    office.hand_in({ANA: office.notebook()})
    first = cases()
    assert cases() == first
    stored.save(office.course.identity_file, replace(office.course.identity, secret="otro"))
    assert [one == other for one, other in zip(cases(), first, strict=True)] == [False] * 4
