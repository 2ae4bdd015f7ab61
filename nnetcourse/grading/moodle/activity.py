"""One of Moodle's assignments, read and written through the web services."""

import html
import io
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.dates import NEVER
from nnetcourse.grading.moodle.names import DEFAULT_GROUP
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.grading.moodle.site import Json, Rejected, Site, each, understood

PAGE_SIZE = 500


@dataclass
class Upload:
    """What one student or team handed in. ``number`` is the one that its folder has in Moodle's zip."""

    label: str
    number: int | None
    files: list[Json]
    members: list[Participant] = field(default_factory=list)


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
        enabled = (c for c in self.settings.get("configs", ()) if (c["name"], c["value"]) == ("enabled", "1"))
        self.takes_files = ("assignfeedback", "file") in {(c["subtype"], c["plugin"]) for c in enabled}
        self._flags = self._by_user("mod_assign_get_user_flags", "userflags")

    def _rows(self, function: str, key: str) -> list[Json]:
        return [
            row for one in self.site.ask(function, assignmentids=[self.id])["assignments"] for row in one[key]
        ]

    def _by_user(self, function: str, key: str) -> dict[int, Json]:
        return {row["userid"]: row for row in self._rows(function, key)}

    @understood()
    def grades(self) -> dict[int, Json]:
        """By user, the record of their latest attempt's grade."""
        return self._by_user("mod_assign_get_grades", "grades")

    def _people(self) -> list[Json]:
        people: dict[int, Json] = {}
        while True:
            options = {
                "groupid": 0,
                "filter": "",
                "skip": len(people),
                "limit": PAGE_SIZE,
                "includeenrolments": False,
            }
            page = self.site.ask("mod_assign_list_participants", assignid=self.id, **options)
            if not (new := {one["id"]: one for one in page if one["id"] not in people}):
                break
            people |= new
        return list(people.values())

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

    @understood()
    def read(self) -> tuple[Listing, list[Upload]]:
        settings, people, grades, numbers = self.settings, self._people(), self.grades(), {}
        teams, blind = (
            settings["teamsubmission"],
            settings["blindmarking"] and not settings.get("revealidentities"),
        )
        with suppress(Rejected):  # only for editing teachers
            numbers = self._by_user("mod_assign_get_user_mappings", "mappings")
        rows = self._rows("mod_assign_get_submissions", "submissions")
        # A team's files are in the row that has no user.
        handed = {
            row["groupid" if teams else "userid"]: row for row in rows if bool(teams) != bool(row["userid"])
        }
        participants, uploads = [], dict[int, Upload]()
        for person, due in zip(people, each(self._due, (one["id"] for one in people), "Plazos"), strict=True):
            user, whose = person["id"], person.get("groupid", DEFAULT_GROUP) if teams else person["id"]
            row = handed.get(whose, {})
            if row.get("attemptnumber") and row["status"] in ("new", "reopened"):
                earlier = [
                    one["submission"]
                    for one in self._status(user).get("previousattempts", ())
                    if "submission" in one
                ]
                row = handed[whose] = max(earlier, key=lambda one: one["attemptnumber"], default=row)
            files, number = _files(row.get("plugins", [])), max(person.get("recordid") or 0, 0)
            participant = Participant(
                number=number or numbers.get(user, {}).get("id"),
                user=user,
                name="" if blind else " ".join(html.unescape(person["fullname"]).split()),
                email=person.get("email", "").lower(),
                group=html.unescape(person.get("groupname", "Grupo predeterminado")) if teams else "",
                submitted=row.get("status") == "submitted",
                draft=row.get("status") == "draft",
                time=_moment(row["timemodified"]) if files or row.get("status") == "submitted" else None,
                due=None if due == NEVER and not settings["duedate"] else due or _moment(settings["duedate"]),
                due_hidden=due is None,
                grade=points_of(grades.get(user)),
                maximum=settings["grade"],
            )
            participants.append(participant)
            if files:
                new = Upload(
                    participant.group or str(participant), whose if teams else participant.number, files
                )
                uploads.setdefault(whose, new).members.append(participant)
        options = {
            "workflow": bool(settings["markingworkflow"]),
            "penalises": bool(settings.get("gradepenalty")),
        }
        listing = Listing(
            settings["title"], participants, True, bool(settings["duedate"]), blind=bool(blind), **options
        )
        return listing, list(uploads.values())

    def conceals(self, user: int) -> bool:
        """Whether marking workflow keeps this student's feedback even from the teacher's token."""
        return bool(self.settings["markingworkflow"]) and self._state(user) != "released"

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
        if (
            page
            and ours in files
            and files[ours]["filesize"] == len(page)
            and self._content(files[ours]) == page
        ):
            page = None
        if not page and participant.has(points):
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
