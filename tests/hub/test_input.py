"""The class list and the options. These need neither root nor a Hub."""

import csv
import re
import shlex
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deploy import classlist
from deploy.__main__ import parser
from deploy.preflight import CHECKOUT
from deploy.settings import Settings
from nnetcourse.errors import CourseError
from nnetcourse.grading.intake import people

CLEAN = "usuario,rol,nombre,apellidos\nana.gil,estudiante,Ana,Gil Muñoz\nprofe,profesor,Íñigo,Sáez\n"
PEOPLE = [("ana.gil", "student", "Ana Gil Muñoz"), ("profe", "staff", "Íñigo Sáez")]


def read(folder, content, *columns):
    """The login, role and name of each who gets an account."""
    path = folder / "clase.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    found = classlist.read(path, columns)
    names = {row["login"].lower(): people.name(row) for row in found.rows.values()}
    return [
        (login, role, names[login])
        for role in ("student", "staff")
        for login in classlist.logins(found, role)
    ]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"), id="Spanish Excel"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(CLEAN.replace(",", "\t").encode("utf-16"), id="Unicode text"),
        pytest.param(CLEAN.replace("\n", "\r"), id="old Mac"),
        pytest.param("Redes, grupo 1\n\n" + CLEAN.replace("\n", "\n,,,\n"), id="title and empty rows"),
        pytest.param("sep=;\n" + CLEAN.replace(",", " ; "), id="padded"),
        pytest.param(CLEAN.replace("ana.gil,est", "Ana.Gil,Est").replace("usuario", "USUARIO"), id="case"),
        pytest.param(
            CLEAN.replace("usuario,rol", "Username,Role").replace("profesor", "teacher"), id="English"
        ),
        pytest.param(CLEAN + CLEAN, id="pasted twice"),
        pytest.param(CLEAN.replace("usuario,rol,nombre,apellidos", "usuari,rol,nom,cognoms"), id="Catalan"),
        pytest.param(CLEAN.replace("dos\n", "dos,estado\n") + "eva,alumna,Eva,Paz,baja\n", id="a withdrawal"),
    ],
)
def test_a_list_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == PEOPLE


def test_a_column_with_another_title_is_named_as_the_error_says(tmp_path):
    content = CLEAN.replace("usuario", "Cuenta UV")
    with pytest.raises(CourseError, match="--column usuario="):
        read(tmp_path, content)
    assert read(tmp_path, content, "usuario=Cuenta UV") == PEOPLE


def test_a_login_that_looks_like_a_row_of_totals_gets_its_account(tmp_path):
    assert read(tmp_path, "usuario,rol\nmedia,alumna\nsuma,docente") == [
        ("media", "student", ""),
        ("suma", "staff", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "está vacío"),
        ("ana,estudiante\n", "una cabecera con «usuario», y con «rol»"),
        (b"PK\x03\x04" + bytes(range(256)), "CSV"),
        ("usuario,login,rol\nana,eva,docente\n", "dos columnas que no coinciden, «usuario» y «login»"),
        ("usuario,rol\nana,estudiante\n", "nadie con el rol «profesor»"),
        (CLEAN + "eva,oyente\n", "línea 4: el rol de «eva» es «oyente»"),
        (CLEAN + "eva,personal no docente\n", "el rol de «eva» es «personal no docente»"),
        (CLEAN + "eva\n", "línea 4: el rol de «eva» es «»"),
        (CLEAN + ",estudiante\n", "línea 4: falta el usuario"),
        (CLEAN + "ana.gil,profesor\n", "línea 4: «ana.gil» ya está en la línea 2"),
        (CLEAN + "eva@example.edu,estudiante\n", "es un correo"),
        *(
            (f"{CLEAN}{login},estudiante\n", "no vale")
            for login in ("../x", "-r", "a+b", "íñigo", "1000", "a" * 33)
        ),
        ("usuario,rol,correo\na,docente,a@example.edu\nb,alumno,A@example.edu", "ya está en la línea 2"),
        ("usuario,rol,dni\na,docente,12345678Z\nb,alumno,12345678Z", "ya está en la línea 2"),
        ("usuario,rol,estado\na,docente,\nb,alumno,quizá", "línea 3: el estado «quizá»"),
    ],
)
def test_a_wrong_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        read(tmp_path, content)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    names=st.dictionaries(
        st.from_regex(r"[a-z][a-z0-9_.-]{0,20}[a-z0-9]", fullmatch=True),
        st.text('abÁéíñü,;"=<', max_size=12),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_list_comes_back_as_written(tmp_path_factory, names, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        rows = [("docente", name, login) for login, name in names.items()]
        csv.writer(file, delimiter=separator).writerows([("rol", "nombre", "usuario"), *rows])
    found = classlist.read(path)
    assert [(row["login"], row["name"]) for row in found.rows.values()] == list(names.items())
    assert classlist.logins(found, "staff") == tuple(names)


def test_the_defaults_are_loopback_with_an_origin_for_each_user():
    Settings().check()
    assert Settings().bind_url == "http://127.0.0.1:8000"
    assert Settings().service_url == "http://redes--service.localhost:8000/services/redes/"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"listen": "0.0.0.0:80"}, "sin cifrar"),
        ({"listen": "0.0.0.0:80", "url": "https://redes.example.edu"}, "sin cifrar"),
        ({"listen": "8000"}, "dirección IP y puerto"),
        ({"listen": ":8000"}, "dirección IP y puerto"),
        ({"listen": "127.0.0.1:99999"}, "dirección IP y puerto"),
        ({"url": "http://redes.example.edu"}, "https://"),
        ({"url": "redes.example.edu"}, "no vale"),
        ({"url": "https://example.edu/redes"}, "no vale"),
        ({"url": "http://127.0.0.1:8000"}, "nombre de dominio"),
        ({"certificate": __file__}, "van juntos"),
        ({"certificate": __file__, "key": __file__ + "x"}, "No existe"),
        ({"course": "Redes 2027"}, "--name"),
        ({"idle_minutes": float("nan")}, "--idle-minutes"),
        ({"memory_gb": 0.1}, "--memory-gb"),
        ({"file_mb": 0}, "--file-mb"),
    ],
)
def test_unsafe_or_wrong_options_are_refused(options, message):
    with pytest.raises(CourseError, match=message):
        Settings(**options).check()


def test_settings_are_stored_with_a_format(tmp_path):
    path, chosen = tmp_path / "settings.json", replace(Settings(), students=("ana",), instructors=("profe",))
    path.write_text(chosen.to_json())
    assert Settings.load(path) == chosen
    for text, message in (
        (chosen.to_json().replace('"format": 1', '"format": 2'), "formato 2"),
        ("[", "dañado"),
    ):
        path.write_text(text)
        with pytest.raises(CourseError, match=message):
            Settings.load(path)


def test_the_guides_examples(tmp_path):
    guide = (CHECKOUT / "docs" / "admin.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```csv\n(.*?)```", guide, re.DOTALL)
    assert [role for _, role, _ in read(tmp_path, example)] == ["student", "student", "staff"]
    commands = re.findall(r"^\S*python -m deploy (.*)", guide.replace("\\\n", " "), re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        given = vars(parser().parse_args(shlex.split(command, comments=True)))
        files = {name: __file__ for name in ("certificate", "key") if given[name]}
        Settings(**{name: given[name] for name in ("url", "listen") if given[name]}, **files).check()
    assert all(option in guide for option in re.findall(r"--[a-z-]+", parser().format_usage()))
