"""A student's copy of the course follows updates and never loses an edit."""

import itertools
import os
import re
import subprocess
import sys

import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

from nnetcourse import workspace
from nnetcourse.errors import CourseError
from tests.declared import ASSIGNMENTS


@pytest.fixture
def course(tmp_path):
    source, home = tmp_path / "course", tmp_path / "home"
    (source / "lecciones").mkdir(parents=True)

    def publish(**files):
        for name, text in files.items():
            (source / "lecciones" / f"{name}.ipynb").write_text(text)
        workspace.update(home, ["lecciones"], source)
        return {path.stem: path.read_text() for path in (home / "lecciones").iterdir()}

    return publish, home / "lecciones"


def test_untouched_files_are_updated_and_edited_ones_get_a_copy_beside(course):
    publish, lessons = course
    assert publish(a="a1", b="b1") == {"a": "a1", "b": "b1"}
    (lessons / "b.ipynb").write_text("mine")
    assert publish() == {"a": "a1", "b": "mine"}
    assert publish(a="a2", b="b2") == publish() == {"a": "a2", "b": "mine", "b_nueva": "b2"}
    (lessons / "b_nueva.ipynb").write_text("mine too")
    assert publish(b="b3") == {"a": "a2", "b": "mine", "b_nueva": "mine too", "b_nueva2": "b3"}


def test_a_deleted_file_comes_back(course):
    publish, lessons = course
    publish(a="a1")
    (lessons / "a.ipynb").unlink()
    assert publish() == {"a": "a1"}


def test_a_damaged_manifest_loses_nothing(course):
    publish, lessons = course
    publish(a="a1")
    (lessons / "a.ipynb").write_text("mine")
    (lessons.parent / workspace.MANIFEST).write_text("{")
    assert publish() == {"a": "mine", "a_nueva": "a1"}


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "fichero").touch()
    with pytest.raises(CourseError, match=r"No se puede copiar el curso en .*fichero"):
        workspace.open_lab(tmp_path / "fichero")


def test_lab_serves_the_students_copy_in_spanish(tmp_path):
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command = [sys.executable, "-m", "nnetcourse.cli", "lab", tmp_path / "mi curso", *options]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path), "JUPYTER_CONFIG_DIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8") as lab:
        try:
            log = "".join(itertools.takewhile(lambda line: "Use Control-C" not in line, lab.stderr))
            url, token = re.search(r"(http://127.0.0.1:\d+/)\S*token=(\w+)", log).groups()
            session = requests.Session()  # the address is logged just before the server listens
            session.mount(url, HTTPAdapter(max_retries=Retry(connect=9, backoff_factor=0.1)))

            def get(path):
                return session.get(url + path, params={"token": token}, timeout=60)

            assert get("").url.split("?")[0].endswith("lecciones/00_guia.ipynb")
            assert len(get("api/contents/tareas").json()["content"]) == len(ASSIGNMENTS)
            language = get("lab/api/settings/@jupyterlab/translation-extension:plugin").json()
            assert language["schema"]["properties"]["locale"]["default"] == "es_ES"
            menus = get("lab/api/settings/@jupyterlab/mainmenu-extension:plugin").json()
            labels = [menu["label"] for menu in menus["schema"]["properties"]["menus"]["default"]]
            assert labels == ["Ejecutar", "Pestañas"]
            assert "nbgrader" not in log
        finally:
            lab.terminate()
