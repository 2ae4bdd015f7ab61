"""The worksheet and the zip as Moodle writes them in Spanish, and what its importers make of ours."""

import csv
import io
import re
import zipfile
from datetime import datetime

from nnetcourse.grading.course.dates import MONTHS, WEEKDAYS
from tests.moodle.fake import MADRID
from tests.office.helpers import written, zipped

ID, GRADE, MODIFIED, COMMENT = (
    "Identificador",
    "Calificación",
    "Última modificación (calificación)",
    "Comentarios de retroalimentación",
)
STATES = {"submitted": "Enviado para calificar", "draft": "Borrador (no enviado)", "reopened": "Reabierto"}


def _date(seconds, otherwise="-"):
    if not seconds:
        return otherwise
    when = datetime.fromtimestamp(seconds, MADRID)
    return f"{WEEKDAYS[when.weekday()]}, {when.day} de {MONTHS[when.month - 1]} de {when:%Y, %H:%M}"


def _group(person):
    return person.group[1] if person.group else "Grupo predeterminado"


def _row(task, one):
    attempt, grade = task.attempt(one) or one.own_attempt, one.grade
    state = [
        STATES[attempt.status] if attempt else "Sin entrega - La Tarea está retrasada por: 18 días 6 horas"
    ]
    state += [f"Plazo ampliado hasta: {_date(one.extension)}"] * bool(one.extension)
    row = {ID: f"Participante{one.number}"}
    row |= {} if task.blind else {"Nombre completo": one.name, "Dirección de correo": one.email}
    row |= {"Estado": " - ".join([*state, "", ""])} | ({"Grupo": _group(one)} if task.teams else {})
    if any(other.override is not None for other in task.people.values()):
        due = _date(task.due if one.override is None else one.override, "")
        row |= {"Permitir entregas desde": "", "Fecha de entrega": due, "Fecha límite": ""}
    row[GRADE] = f"{grade.points:.2f}".replace(".", ",") if grade and grade.points >= 0 else ""
    if task.maximum > 0:
        row["Calificación máxima"] = f"{task.maximum},00"
    elif task.maximum < 0:
        row["Escala"] = "Mal   Regular   Bien"
    row |= (
        {"Estado del workflow (flujo de trabajo) de calificaciones": "No calificada"} if task.workflow else {}
    )
    row["La calificación puede ser cambiada"] = "No" if one.overridden else "Sí"
    row |= {
        "Última modificación (entrega)": _date(attempt and attempt.time),
        MODIFIED: _date(grade and grade.modified),
    }
    return row | {COMMENT: re.sub("<.*?>", "", grade.comment or "") if grade else ""}


def download(task, folder, recode=str):
    """The zip and the worksheet. ``recode`` is what a zip program does to a name."""
    files, dates, rows = {}, {}, [_row(task, one) for one in task.people.values()]
    for one in filter(task.attempt, task.people.values()):
        name = _group(one).replace("&", "amp;") if task.teams else "Participante" if task.blind else one.name
        number = (f"_{one.group[0]}" if one.group else "") if task.teams else f"_{one.number}"
        prefix = name.replace("_", " ").replace("'", "") + number
        uploaded = datetime.fromtimestamp(task.attempt(one).time, MADRID).timetuple()[:6]
        for file, data in task.attempt(one).files.items():
            path = recode(f"{prefix}_assignsubmission_file/{file}")
            files[path], dates[path] = data, uploaded
        if task.online_text:
            files[f"{prefix}_assignsubmission_onlinetext/onlinetext.html"] = b"<p>Hola</p>"
    files = {
        zipfile.ZipInfo(path, dates[path]) if path in dates else path: data for path, data in files.items()
    }
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    stem = folder / str(task.now())
    return written(stem.with_suffix(".zip"), zipped(files)), written(
        stem.with_suffix(".csv"), "\ufeff" + text.getvalue()
    )


def upload_worksheet(task, path, allow_updating=False):
    """Returns how many grades it changed."""
    changed = 0
    for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))):
        one = next(one for one in task.people.values() if f"Participante{one.number}" == row[ID])
        # PHP reads no Spanish date, and takes one that it cannot read as 0.
        modified = datetime.fromisoformat(row[MODIFIED]).timestamp() if row[MODIFIED][:2] == "20" else 0
        if one.grade and one.grade.modified > modified + 60 and not allow_updating:
            continue
        points = float(row[GRADE].replace(",", ".") or -1)
        if 0 <= points <= task.maximum and points != task.record(one).points and not one.overridden:
            vars(one.grade).update(points=points, grader=1, modified=task.now())
            changed += 1
        if COMMENT in row:
            task.record(one).comment = row[COMMENT]
    return changed


def upload_zip(task, path):
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if len(parts := name.split("_", 4)) == 5:
                for one in task.people.values():
                    if int(parts[1]) == (one.group and one.group[0] if task.teams else one.number):
                        task.record(one).files[parts[4]] = archive.read(name)
