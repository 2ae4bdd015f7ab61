"""nbgrader, for those who fetch and submit assignments."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeFetchAssignment, ExchangeSubmit


class StampedFetch(ExchangeFetchAssignment):
    """Fetches as «Mis tareas» does, so that a later correction can join the student's work."""

    def copy_files(self) -> None:
        from nnetcourse.errors import CourseError
        from nnetcourse.grading.web.student.mailbox import Mailbox

        try:
            Mailbox.of_this_user().fetch(self.coursedir.assignment_id)
        except CourseError as error:
            self.fail(str(error))
        self.log.info("Traída: %s", self.coursedir.assignment_id)


class PrivateSubmit(ExchangeSubmit):
    """Sends as «Mis tareas» does. nbgrader's own copies in place, open to anyone who learns the name."""

    def copy_files(self) -> None:
        from nnetcourse.errors import CourseError
        from nnetcourse.grading.web.places import Places
        from nnetcourse.grading.web.student.mailbox import Mailbox

        login, source = self.assignment_filename.partition("+")[0], Path(self.src_path)
        try:
            Mailbox(Places.of_this_hub(), login, source.parent, Path(self.cache_path)).send(source.name)
        except CourseError as error:
            self.fail(str(error))
        self.log.info("Entregada: %s", source.name)


c = get_config()  # type: ignore[name-defined]  # noqa: F821

assignments = Path.home() / "tareas"
assignments.mkdir(exist_ok=True)
c.Exchange.assignment_dir = str(assignments)
c.ExchangeFactory.fetch_assignment = StampedFetch
c.ExchangeFactory.submit = PrivateSubmit
