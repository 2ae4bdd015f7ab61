"""One of Moodle's assignments, read and written through the web services."""

import html
import io
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.dates import NEVER
from nnetcourse.grading.moodle import settings
from nnetcourse.grading.moodle.names import DEFAULT_GROUP
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.grading.moodle.site import Json, Rejected, Site, each, understood
from nnetcourse.spanish import listed

PAGE_SIZE = 500
_SEPARATE_GROUPS, _EVERY_GROUP = 1, 0


@dataclass
class Upload:
    """What one student or team handed in. ``number`` is the one that its folder has in Moodle's zip."""

    label: str
    number: int | None
    files: list[Json]
    members: list[Participant] = field(default_factory=list)
    #: Whether they submitted another attempt after this one.
    is_earlier: bool = False


@understood()
def activities(site: Site, *courses: int) -> list[Json]:
    """The assignments that the user may grade, each with its course's name."""
    reply = site.ask("mod_assign_get_assignments", courseids=list(courses), capabilities=["mod/assign:grade"])
    return [
        one | {"course": course["id"], "title": html.unescape(f"{course['fullname']}: {one['name']}")}
        for course in reply["courses"]
        for one in course["assignments"]
    ]


def _moment(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _files(plugins: list[Json]) -> list[Json]:
    areas = (area for plugin in plugins if plugin["type"] == "file" for area in plugin.get("fileareas", ()))
    return [file for area in areas for file in area.get("files", ())]


def points_of(record: Json | None) -> float | None:
    return points if record and (points := float(record.get("grade") or -1)) >= 0 else None


def _is_graded(record: Json | None) -> bool:
    """Whether somebody gave it a grade, or erased one. Merely looking at a student makes a record too."""
    return record is not None and (points_of(record) is not None or record["grader"] > 0)


class Activity:
    @understood()
    def __init__(self, site: Site, course: int, id: int) -> None:
        self.site, self.id = site, id
        if not (found := [one for one in activities(site, course) if one["id"] == id]):
            raise CourseError(
                f"La tarea enlazada ya no está en Moodle, o no puedes calificarla. "
                f"Repite «nnetcourse moodle {site.url}»."
            )
        self.settings = found[0]
        self.module = site.ask("core_course_get_course_module", cmid=self.settings["cmid"])["cm"]
        self.takes_files = settings.is_enabled(self.settings, "assignfeedback", "file")
        self._is_blind = bool(self.settings["blindmarking"] and not self.settings.get("revealidentities"))
        self._groups = self._own_groups()
        self._flags = self._by_user("mod_assign_get_user_flags", "userflags")
        #: By user, the last grade given to an attempt before their latest. ``read`` finds them.
        self._earlier_grades: dict[int, Json] = {}
        #: By member who took no part in their team's attempt, its number. Moodle's list of grades leaves them
        #: out, or gives that of a later attempt with a former team.
        self._unlisted: dict[int, int] = {}
        #: The users in whose feedback ``save`` has found a comment or a file of the teacher's.
        self.shared: set[int] = set()

    def _own_groups(self) -> dict[int, str] | None:
        """By id, the names of the only groups that this teacher may see. None if they see everyone."""
        cmid = self.settings["cmid"]
        # The course may force a mode, which is then not the one in the assignment's form.
        if self.site.ask("core_group_get_activity_groupmode", cmid=cmid)["groupmode"] != _SEPARATE_GROUPS:
            return None
        reply = self.site.ask("core_group_get_activity_allowed_groups", cmid=cmid)
        if reply["canaccessallgroups"]:
            return None
        if not reply["groups"]:
            raise CourseError(
                "En Moodle, el «Modo de grupo» de la tarea es «Grupos separados», y no estás en ninguno de "
                "sus grupos, así que no ves a nadie. Pide que te añadan a los tuyos."
            )
        return {group["id"]: html.unescape(group["name"]) for group in reply["groups"]}

    def _is_in_a_group(self) -> bool:
        """If so, the assignment's dates come with any override that the teacher's group has."""
        return bool(
            self.site.ask("core_group_get_course_user_groups", courseid=self.settings["course"])["groups"]
        )

    def _limits(self) -> str:
        """What keeps part of the class from this teacher, as a sentence; or nothing."""
        limits = []
        if self._groups:
            limits.append(f"a tus grupos ({listed(self._groups.values())}), por «Grupos separados»")
        allocates = self.settings["markingworkflow"] and self.settings["markingallocation"]
        if allocates and not settings.shows_method(self.module):
            limits.append("a quienes tienes asignados, por «Usar asignación de evaluadores»")
        return f"Moodle solo te deja ver {', y '.join(limits)}." if limits else ""

    def _rows(self, function: str, key: str) -> list[Json]:
        return [
            row for one in self.site.ask(function, assignmentids=[self.id])["assignments"] for row in one[key]
        ]

    def _by_user(self, function: str, key: str) -> dict[int, Json]:
        return {row["userid"]: row for row in self._rows(function, key)}

    @understood()
    def grades(self) -> dict[int, Json]:
        """By user, the record of the last attempt that was graded, which is what the gradebook has."""
        records = self._by_user("mod_assign_get_grades", "grades")
        for user, attempt in self._unlisted.items():
            if user in records and records[user]["attemptnumber"] > attempt:
                del records[user]
        missing = sorted(self._unlisted.keys() - records.keys())
        for user, status in zip(missing, each(self._status, missing, "Notas"), strict=True):
            if record := (status.get("feedback") or {}).get("grade"):
                records[user] = record
        for user, earlier in self._earlier_grades.items():
            if not _is_graded(records.get(user)):
                records[user] = earlier
        return records

    def _people(self) -> list[Json]:
        groups = self._groups or [_EVERY_GROUP]
        people = {one["id"]: one for group in groups for one in self._people_in(group)}
        if not people:
            cause = self._limits() or "Mira las matrículas del curso y sus «Restricciones de acceso»."
            raise CourseError(f"No ves a ningún estudiante en «{self.settings['title']}». {cause}")
        return list(people.values())

    def _people_in(self, group: int) -> list[Json]:
        people: dict[int, Json] = {}
        options = {"groupid": group, "filter": "", "limit": PAGE_SIZE, "includeenrolments": False}
        while True:
            page = self.site.ask(
                "mod_assign_list_participants", assignid=self.id, skip=len(people), **options
            )
            if not (new := {one["id"]: one for one in page if one["id"] not in people}):
                return list(people.values())
            people |= new

    def _due(self, user: int) -> datetime | None:
        """With overrides and any later extension. None if the teacher's filter on submissions hides them."""
        extension = _moment(self._flags.get(user, {}).get("extensionduedate"))
        try:
            reply = self.site.ask(
                "mod_assign_get_participant", assignid=self.id, userid=user, embeduser=False
            )
        except Rejected:
            return extension
        return max(filter(None, (_moment(reply["duedate"]) or NEVER, extension)))

    def _status(self, user: int) -> Json:
        return self.site.ask("mod_assign_get_submission_status", assignid=self.id, userid=user)

    def _owner(self, person: Json) -> int:
        """The id of whoever hands in for this participant: their team, or themselves."""
        return int(person.get("groupid", DEFAULT_GROUP) if self.settings["teamsubmission"] else person["id"])

    def _latest_attempts(self, people: list[Json]) -> dict[int, Json]:
        """By owner. A team's is the row that has no user; a member who has no row for it is noted."""
        rows = self._rows("mod_assign_get_submissions", "submissions")
        own = {row["userid"]: row for row in rows if row["userid"]}
        if not self.settings["teamsubmission"]:
            return own
        teams = {row["groupid"]: row for row in rows if not row["userid"]}
        for person in people:
            attempt = teams.get(self._owner(person), {}).get("attemptnumber", 0)
            if own.get(person["id"], {}).get("attemptnumber") != attempt:
                self._unlisted[person["id"]] = attempt
        return teams

    def _attempts(self, user: int, latest: Json) -> list[Json]:
        """Those submitted, last first; failing that, the last draft. Notes the grade of an earlier one."""
        if not latest.get("attemptnumber"):
            return [latest]
        earlier = sorted(
            self._status(user).get("previousattempts", ()), key=lambda one: -one["attemptnumber"]
        )
        if grades := [one["grade"] for one in earlier if _is_graded(one.get("grade"))]:
            self._earlier_grades[user] = grades[0]
        attempts = [latest, *(one["submission"] for one in earlier if "submission" in one)]
        submitted = [one for one in attempts if one["status"] == "submitted"]
        drafts = [one for one in attempts if one["status"] == "draft"]
        return submitted or drafts[:1] or [latest]

    @understood()
    def read(self) -> tuple[Listing, list[Upload]]:
        """The class that this teacher sees, and the files of each attempt that may count."""
        people, numbers = self._people(), {}
        latest = self._latest_attempts(people)
        with suppress(Rejected):  # only for editing teachers
            numbers = self._by_user("mod_assign_get_user_mappings", "mappings")

        def ask_about(person: Json) -> tuple[list[Json], datetime | None]:
            attempts = self._attempts(person["id"], latest.get(self._owner(person), {}))
            return attempts, self._due(person["id"])

        answers = list(each(ask_about, people, "Plazos"))
        grades, participants, uploads = self.grades(), [], dict[tuple[int, int], Upload]()
        for person, (attempts, due) in zip(people, answers, strict=True):
            user, owner = person["id"], self._owner(person)
            one = self._participant(person, attempts[0], due)
            is_resubmitted = user in self._earlier_grades and latest[owner]["status"] == "submitted"
            one = replace(
                one,
                number=one.number or numbers.get(user, {}).get("id"),
                grade=points_of(grades.get(user)),
                modified=grades.get(user, {}).get("timemodified", 0),
                awaits_grade=is_resubmitted and grades[user] == self._earlier_grades[user],
            )
            participants.append(one)
            for age, attempt in enumerate(attempts):
                if files := _files(attempt.get("plugins", [])):
                    number = owner if one.group else one.number
                    new = Upload(one.group or str(one), number, files, is_earlier=age > 0)
                    member = replace(one, time=_moment(attempt["timemodified"]))
                    uploads.setdefault((owner, age), new).members.append(member)
        hides_deadline = any(one.due_hidden for one in participants) and self._is_in_a_group()
        if hides_deadline:
            participants = [replace(one, due=None) if one.due_hidden else one for one in participants]
        general = None if hides_deadline else _moment(self.settings["duedate"])
        listing = Listing(
            self.settings["title"],
            participants,
            live=True,
            dated=bool(general),
            deadline=general,
            hides_deadline=hides_deadline,
            workflow=bool(self.settings["markingworkflow"]),
            blind=self._is_blind,
            penalises=bool(self.settings.get("gradepenalty")),
            limits=self._limits(),
        )
        return listing, list(uploads.values())

    def _participant(self, person: Json, attempt: Json, due: datetime | None) -> Participant:
        """Without their grade, and with their number only if marking is blind."""
        status, general = attempt.get("status"), _moment(self.settings["duedate"])
        has_work = status == "submitted" or _files(attempt.get("plugins", []))
        team = html.unescape(person.get("groupname", "Grupo predeterminado"))
        return Participant(
            number=max(person.get("recordid") or 0, 0) or None,
            user=person["id"],
            name="" if self._is_blind else " ".join(html.unescape(person["fullname"]).split()),
            email=person.get("email", "").lower(),
            group=team if self.settings["teamsubmission"] else "",
            submitted=status == "submitted",
            draft=status == "draft",
            time=_moment(attempt["timemodified"]) if has_work else None,
            due=None if due == NEVER and not general else due or general,
            due_hidden=due is None,
            maximum=self.settings["grade"],
        )

    @understood()
    def with_gradebook(self, listing: Listing) -> Listing:
        """The listing with whose grade is locked or overridden in the gradebook, and their grade there."""
        return replace(listing, participants=list(each(self._in_gradebook, listing.participants, "Libro")))

    def _in_gradebook(self, one: Participant) -> Participant:
        """Unchanged if the teacher may not read their report, or it leaves the assignment out."""
        try:
            reply = self.site.ask(
                "gradereport_user_get_grade_items", courseid=self.settings["course"], userid=one.user
            )
        except Rejected:
            return one
        for item in (item for report in reply["usergrades"] for item in report["gradeitems"]):
            is_ours = item.get("cmid") == self.settings["cmid"] and item.get("itemnumber") == 0
            if not is_ours or item.get("gradeisoverridden") is None:
                continue
            if item["gradeisoverridden"] or item["gradeislocked"]:
                return replace(one, locked=True, grade=item["graderaw"])
            return replace(one, locked=False)
        return one

    @understood()
    def is_graded_directly(self) -> bool | None:
        """Whether the assignment has no rubric or marking guide. None if nothing shows it to this teacher."""
        if settings.shows_method(self.module):
            return not any(area["method"] for area in self.module["advancedgrading"])
        for user, record in self.grades().items():
            if points_of(record) is None or self._is_blind or self.conceals(user):
                continue
            with suppress(Rejected):  # they are in another group
                feedback = self._status(user).get("feedback") or {}
                if displayed := feedback.get("gradefordisplay"):
                    return settings.is_direct(displayed)
        return None

    def conceals(self, user: int) -> bool:
        """Whether marking workflow keeps this student's feedback even from the teacher's token."""
        return bool(self.settings["markingworkflow"]) and self._state(user) != "released"

    def conceals_grade(self, user: int) -> bool:
        """Whether this student may have a grade that is in no list, and that their own status hides."""
        return user in self._unlisted and (self._is_blind or self.conceals(user))

    def _state(self, user: int) -> str:
        return self._flags.get(user, {}).get("workflowstate") or ""

    def _feedback(self, user: int) -> tuple[Json | None, dict[tuple[str, str], Json]]:
        """The comment, and the files by folder and name."""
        plugins = (self._status(user).get("feedback") or {}).get("plugins", [])
        comments = (
            one for plugin in plugins if plugin["type"] == "comments" for one in plugin["editorfields"]
        )
        comment = next(({"text": one["text"] or "", "format": one["format"]} for one in comments), None)
        return comment, {(file["filepath"], file["filename"]): file for file in _files(plugins)}

    def _content(self, file: Json) -> bytes:
        self.site.download(file, content := io.BytesIO())
        return content.getvalue()

    @understood()
    def save(
        self, participant: Participant, points: float, name: str, page: bytes | None, overwrite: bool
    ) -> None:
        """The grade, and any page. The comment and the teacher's own files stay as they are."""
        user = participant.user or 0
        (comment, files), ours, data = self._feedback(user), ("/", name), dict[str, Any]()
        if (comment and comment["text"]) or files.keys() - {ours}:
            self.shared.add(user)
        if (
            page
            and ours in files
            and files[ours]["filesize"] == len(page)
            and self._content(files[ours]) == page
        ):
            page = None
        if not page and participant.has(points) and not participant.awaits_grade:
            return
        # Without this Moodle refuses to save if there is a comment, which keeps one that we cannot read.
        if comment or (overwrite and self.conceals(user)):
            data["assignfeedbackcomments_editor"] = comment or {"text": "", "format": 1}
        if page:
            others = {place: self._content(file) for place, file in files.items() if place != ours}
            data["files_filemanager"] = self.site.upload(others | {ours: page})
        options = {
            "attemptnumber": -1,
            "addattempt": False,
            "workflowstate": self._state(user),
            "applytoall": False,
        }
        self.site.tell(
            "mod_assign_save_grade",
            assignmentid=self.id,
            userid=user,
            grade=points,
            plugindata=data,
            **options,
        )
        if (
            page
            and not self.conceals(user)
            and self._feedback(user)[1].get(ours, {}).get("filesize") != len(page)
        ):
            raise Rejected("feedback", "la página de comentarios no ha quedado guardada")
