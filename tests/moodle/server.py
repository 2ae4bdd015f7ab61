"""The web services of a ``fake.Assignment``, on loopback. As in Moodle, errors come with HTTP 200."""

import json
import threading
import time
from collections import Counter
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote

from tests.moodle.fake import CMID, COURSE, ID

USER, PASSWORD, TOKEN = "profe", "clave secreta", "0123456789abcdef0123456789abcdef"


class Failure(Exception):
    pass


def _record(user, grade, attempt=0):
    record = {"id": 1000 * attempt + user, "userid": user, "grade": f"{grade.points:.5f}"}
    return record | {"grader": grade.grader, "timemodified": grade.modified}


def _details(one):
    first, _, last = one.name.partition(" ")
    groups = [{"id": one.group[0], "name": one.group[1].replace("&", "&amp;")}] if one.group else []
    roles = [{"name": "", "shortname": role} for role in one.roles]
    names = {"fullname": one.name, "firstname": first, "lastname": last}
    return names | {
        "id": one.user,
        "email": one.email,
        "idnumber": one.idnumber,
        "roles": roles,
        "groups": groups,
    }


class Server(ThreadingHTTPServer):
    """``trouble(what)`` may return ``cut``, or a place to redirect to. ``calls`` counts each request."""

    request_queue_size = 64

    def __init__(self, task, latency=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.task, self.latency, self.token, self.page = task, latency, TOKEN, 500
        self.url = self.files_url = f"http://127.0.0.1:{self.server_port}/moodle"
        self.calls, self.seen, self.drafts, self.files = Counter(), [], {}, {}
        self.trouble, self.lock, self.editing_teacher = lambda what: None, threading.Lock(), True
        #: Those who are enrolled in the course, and are no participants of the assignment.
        self.staff = []
        #: The groups of the token's owner, all that a non-editing teacher sees if they are separate.
        self.own_groups = []
        self.shows_gradebook = True
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def _listed(self, area, files, when):
        self.files |= {f"/{area}/{name}": data for name, data in files.items()}
        entries = [
            {"filename": name, "filepath": "/", "filesize": len(data), "timemodified": when}
            | {"fileurl": f"{self.files_url}/webservice/pluginfile.php/{area}/{quote(name)}"}
            for name, data in files.items()
        ]
        return {"type": "file", "fileareas": [{"files": entries}]}

    def _attempt(self, owner, number):
        attempt, teams = self.task.attempts[owner][number], self.task.teams
        row = {"userid": 0 if teams else owner, "groupid": owner if teams else 0, "attemptnumber": number}
        files = self._listed(f"submission/{owner}/{number}", attempt.files, attempt.time)
        return row | {"status": attempt.status, "timemodified": attempt.time, "plugins": [files]}

    def _per_assignment(self, form, key, rows):
        return {
            "assignments": [{"assignmentid": ID, key: rows}]
            if rows and form["assignmentids[0]"] == str(ID)
            else []
        }

    def core_webservice_get_site_info(self, form):
        return {"fullname": "Paula Ficticia"}

    def core_enrol_get_enrolled_users(self, form):
        """Suspended enrolments look like the rest. Only an editing teacher may leave them out."""
        names = (key for key in form if key.startswith("options") and key.endswith("[name]"))
        options = {form[key]: form[key.replace("[name]", "[value]")] for key in names}
        if form["courseid"] != str(COURSE):
            raise Failure("invalidrecord")
        people = [*self.task.people.values(), *self.staff]
        if options.get("onlyactive"):
            if not self.editing_teacher:
                raise Failure("nopermissions")
            people = [one for one in people if not one.suspended]
        page = people[int(options["limitfrom"]) :][: int(options["limitnumber"])]
        wanted = {"id", "fullname", *options["userfields"].split(",")}
        return [
            {key: value for key, value in _details(one).items() if key in wanted and value} for one in page
        ]

    def mod_assign_get_assignments(self, form):
        task = self.task
        ours = {"id": ID, "cmid": CMID, "name": "Tarea 0: el XOR", "duedate": task.due, "grade": task.maximum}
        ours |= {"teamsubmission": task.teams, "blindmarking": task.blind, "markingworkflow": task.workflow}
        ours |= {"attemptreopenmethod": task.reopening, "maxattempts": task.max_attempts}
        plugins = {"assignfeedback": task.takes_files, "assignsubmission": task.accepts_files}
        configs = [
            {"plugin": "file", "subtype": subtype, "name": "enabled", "value": "1"}
            for subtype, is_enabled in plugins.items()
            if is_enabled
        ]
        ours |= {"gradepenalty": task.penalty, "markingallocation": task.allocation, "configs": configs}
        other = ours | {"id": CMID, "cmid": ID, "name": "Tarea 10"}
        return {"courses": [{"id": COURSE, "fullname": "Redes &amp; datos", "assignments": [other, ours]}]}

    def core_course_get_course_module(self, form):
        """Only an editing teacher is told how it is graded."""
        module = {"id": int(form["cmid"])}
        if self.editing_teacher:
            module["advancedgrading"] = [{"area": "submissions", "method": self.task.method}]
            module["gradepass"] = f"{self.task.pass_grade},00"
        return {"cm": module}

    def core_group_get_activity_groupmode(self, form):
        return {"groupmode": int(self.task.separate_groups)}

    def core_group_get_course_user_groups(self, form):
        return {"groups": [{"id": id, "name": name} for id, name in self.own_groups]}

    def core_group_get_activity_allowed_groups(self, form):
        groups = [{"id": id, "name": name.replace("&", "&amp;")} for id, name in self.own_groups]
        return {"groups": groups, "canaccessallgroups": self.editing_teacher}

    @property
    def _is_kept_to_groups(self):
        return self.task.separate_groups and not self.editing_teacher

    def _participants(self, group):
        """Group 0 is everyone; and nobody, with no error, for a teacher who may not see everyone."""
        people = list(self.task.people.values())
        if self._is_kept_to_groups and group not in dict(self.own_groups):
            return []
        if self.task.workflow and self.task.allocation and not self.editing_teacher:
            people = [one for one in people if not one.anothers]
        return [one for one in people if not group or (one.group and one.group[0] == group)]

    def mod_assign_list_participants(self, form):
        task, rows, people = self.task, [], self._participants(int(form["groupid"]))
        for one in people[int(form["skip"]) :][: min(int(form["limit"]), self.page)]:
            row = {"id": one.user, "fullname": one.name, "email": one.email, "recordid": -1}
            if task.blind:
                row = {"id": one.user, "fullname": f"Participante {one.number}", "recordid": one.number}
            if task.teams and one.group:
                row |= {"groupid": one.group[0], "groupname": one.group[1].replace("&", "&amp;")}
            rows.append(row)
        return rows

    def mod_assign_get_submissions(self, form):
        rows = [self._attempt(owner, len(attempts) - 1) for owner, attempts in self.task.attempts.items()]
        for one in self.task.people.values():
            if self.task.teams and one.took_part:
                own = {"userid": one.user, "groupid": 0, "attemptnumber": len(self._earlier(one))}
                rows.append(own | {"status": "submitted", "plugins": []})
        return self._per_assignment(form, "submissions", rows)

    def mod_assign_get_user_flags(self, form):
        people = (one for one in self.task.people.values() if one.extension or one.state)
        rows = [
            {"userid": one.user, "extensionduedate": one.extension, "workflowstate": one.state}
            for one in people
        ]
        return self._per_assignment(form, "userflags", rows)

    def mod_assign_get_user_mappings(self, form):
        rows = [{"id": one.number, "userid": one.user} for one in self.task.people.values()]
        return self._per_assignment(form, "mappings", rows * self.editing_teacher)

    def mod_assign_get_participant(self, form):
        """It answers for those in the teacher's table, which shows the first of their separate groups."""
        one = self.task.people[int(form["userid"])]
        if one.filtered or (self._is_kept_to_groups and one.group != self.own_groups[0]):
            raise Failure("userisfilteredout")
        return {"duedate": self.task.due if one.override is None else one.override}

    def mod_assign_get_grades(self, form):
        people = (one for one in self.task.people.values() if one.grade and one.took_part)
        rows = [_record(one.user, one.grade, len(self._earlier(one))) for one in people]
        return self._per_assignment(form, "grades", rows)

    def gradereport_user_get_grade_items(self, form):
        if not self.shows_gradebook:
            raise Failure("nopermissions")
        one = self.task.people[int(form["userid"])]
        other = {"cmid": ID, "itemnumber": 0, "graderaw": 1, "gradeislocked": True, "gradeisoverridden": True}
        ours = other | {"cmid": CMID, "gradeislocked": False, "gradeisoverridden": one.overridden}
        ours["graderaw"] = one.in_gradebook
        return {"usergrades": [{"gradeitems": [other, ours]}]}

    def _earlier(self, one):
        return self.task.attempts.get(self.task.owner(one), [])[:-1]

    def mod_assign_get_submission_status(self, form):
        task = self.task
        one, status = task.people[int(form["userid"])], {}
        for number, attempt in enumerate(self._earlier(one)):
            earlier = {"attemptnumber": number, "submission": self._attempt(task.owner(one), number)}
            if grade := attempt.grades.get(one.user):
                earlier["grade"] = _record(one.user, grade, number)
            status.setdefault("previousattempts", []).insert(0, earlier)
        if one.grade and (not task.workflow or one.state == "released"):
            text = one.grade.comment or ""
            shown = text if form.get("moodlewssettingraw") == "1" else f"<div>{text}</div>"
            comment = {"type": "comments", "editorfields": [{"text": shown, "format": 1}]}
            status["feedback"] = {
                "plugins": [comment, self._listed(f"feedback/{one.user}", one.grade.files, 0)],
                "grade": _record(one.user, one.grade, len(self._earlier(one))),
            }
            if one.grade.points >= 0 and not task.blind:
                slash = " / " if task.method else "&nbsp;/&nbsp;"
                status["feedback"]["gradefordisplay"] = f"{one.grade.points:.2f}{slash}{task.maximum},00"
        return status

    def mod_assign_save_grade(self, form):
        """With a rubric or a guide it takes the form as empty, whatever the grade that is sent."""
        task = self.task
        points = -1 if task.method else float(form["grade"])
        grade = task.record(one := task.people[int(form["userid"])])
        comment = form.get("plugindata[assignfeedbackcomments_editor][text]")
        if grade.comment and comment is None:
            raise Failure("dmlwriteexception")
        if draft := form.get("plugindata[files_filemanager]"):
            grade.files = dict(self.drafts[int(draft)])
        grade.comment, one.state = comment, form["workflowstate"]
        if points <= task.maximum and not one.overridden and max(points, grade.points) >= 0:
            vars(grade).update(points=points, grader=1, modified=task.now())
            fails = task.reopening == "untilpass" and points < task.pass_grade
            if task.max_attempts != 1 and (fails or task.reopening == "automatic"):
                task.reopen(one.email.partition("@")[0])

    def answer(self, what, path, form, file):
        if what == "token.php":
            if (form["username"], form["password"], form["service"]) != (USER, PASSWORD, "moodle_mobile_app"):
                raise Failure("invalidlogin")
            return {"token": self.token}
        if form.get("wstoken", form.get("token")) != self.token:
            raise Failure("invalidtoken")
        if what == "download":
            return self.files[unquote(path.partition("pluginfile.php")[2])]
        if what == "upload.php":
            area = int(form["itemid"]) or len(self.drafts) + 1
            self.drafts.setdefault(area, {}).update(file)
            return [{"itemid": area}]
        return getattr(self, what)(form)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.seen.append((self.path, body))
        form, file = dict(parse_qsl(body.decode("latin-1"), keep_blank_values=True)), {}
        if "multipart" in (kind := self.headers.get("Content-Type", "")):
            parts = (
                BytesParser(policy=HTTP)
                .parsebytes(f"Content-Type: {kind}\r\n\r\n".encode() + body)
                .get_payload()
            )
            form = {p.get_param("name", header="content-disposition"): p.get_payload() for p in parts}
            file = {p.get_filename(): p.get_payload(decode=True) for p in parts if p.get_filename()}
        what = (
            "download"
            if "pluginfile" in self.path
            else form.get("wsfunction") or self.path.rpartition("/")[2]
        )
        time.sleep(server.latency)
        with server.lock:
            server.calls[what] += 1
            trouble = server.trouble(what)
            try:
                reply = server.answer(what, self.path, form, file) if trouble in (None, "cut") else b""
            except Failure as code:
                reply = {
                    "error" if what == "download" else "exception": "x",
                    "errorcode": str(code),
                    "message": f"Error con {body!r}",
                }
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(200 if trouble in (None, "cut") else 307)
        self.send_header("Location", trouble or "")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.close_connection = trouble == "cut"
        self.wfile.write(content[: len(content) // 2] if trouble == "cut" else content)

    do_GET = do_POST

    def log_message(self, *details):
        pass
