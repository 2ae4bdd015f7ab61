"""A lesson or an assignment is corrected while a student works on it. One account plays everyone."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from nnetcourse.grading.web.places import Places
from nnetcourse.grading.web.student.contents import HomeContents
from nnetcourse.grading.web.student.home import Home
from nnetcourse.notebook import cells, merging

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a Hub runs on Linux")
LESSON, TASK, DATA = "lecciones/a.ipynb", "tareas/t/t.ipynb", "tareas/t/datos.csv"
FIRST = {"titulo": "## Suma", "enunciado": "Suma 2 y 2", "respuesta": "", "final": "## Fin"}
SECOND = FIRST | {"enunciado": "Suma 2 y 3"}


def notebook(texts, metadata=None, locked=()):
    made = [v4.new_markdown_cell(text, id=id) for id, text in texts.items()]
    for cell in made:
        if cell.id in locked:
            cell.metadata.nbgrader = {"locked": True}
    return cells.dump(v4.new_notebook(cells=made, metadata=metadata or {}))


def texts_of(content):
    return [(cell["id"], cell["source"]) for cell in cells.loads(content)["cells"]]


def edited(first, texts):
    """What a student's copy of the edition ``first`` becomes."""
    return notebook(texts, json.loads(merging.stamped(notebook(first)))["metadata"])


class Student:
    """Their home, and the calls that their JupyterLab makes."""

    def __init__(self, folder, thread):
        self.thread = thread
        self.places = Places(folder / "exchange" / "c", folder / "notices")
        self.folder = folder / "home"
        self.folder.mkdir()
        self.contents = HomeContents(root_dir=str(self.folder))

    @property
    def home(self):
        return Home(self.folder, self.places)

    def publish(self, name, content):
        path = self.places.exchange / name.replace("lecciones", "reparto/lecciones").replace(
            "tareas", "outbound"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def get(self, name, texts):
        """The instructor publishes this, and the student opens «Mis tareas» and fetches it."""
        self.publish(name, notebook(texts))
        return self.update() if name == LESSON else self.fetch()

    def update(self):
        self.home.update_lessons()
        return self.told()

    def fetch(self):
        home = self.home
        home.fetch("t")
        home.save()
        return self.told()

    def told(self):
        home = self.home
        news = home.take_news()
        home.save()
        return [(one.name, one.how) for one in news]

    def awaited(self, call):
        """In another thread, since the tests in a browser leave Playwright's loop running in this one."""
        return self.thread.submit(asyncio.run, call).result()

    def open(self, name):
        return self.awaited(self.contents.get(name, require_hash=True))

    def save(self, tab, **texts):
        """As JupyterLab does, which asks what to discard if the hash is not the one that it knows."""
        assert self.open(tab["path"])["hash"] == tab["hash"]
        for id, text in texts.items():
            own = [cell for cell in tab["content"]["cells"] if cell["id"] == id]
            if own:
                own[0]["source"] = text
            else:
                tab["content"]["cells"].append(v4.new_markdown_cell(text, id=id))
        self.awaited(self.contents.save(tab, tab["path"]))
        tab["hash"] = self.open(tab["path"])["hash"]

    def has(self, name):
        return dict(texts_of((self.folder / name).read_bytes()))

    def files(self):
        return sorted(path.name for path in self.folder.rglob("[!.]*.*") if "checkpoint" not in path.name)


@pytest.fixture
def ana(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("NNETCOURSE_EXCHANGE", str(tmp_path / "exchange"))
    monkeypatch.setenv("NNETCOURSE_COURSE_ID", "c")
    monkeypatch.setenv("NNETCOURSE_NOTICES", str(tmp_path / "notices"))
    with ThreadPoolExecutor(1) as thread:
        yield Student(tmp_path, thread)


either = pytest.mark.parametrize("name", [LESSON, TASK])


@either
def test_a_correction_joins_the_students_edits(ana, name):
    ana.get(name, FIRST)
    ana.save(ana.open(name), respuesta="4", nota="mía")
    assert ana.get(name, SECOND) == [(name, "merged")]
    assert ana.has(name) == SECOND | {"respuesta": "4", "nota": "mía"}
    assert (len(ana.files()), ana.update(), ana.home.outdated("t")) == (1, [], {})


@either
def test_a_tab_that_was_open_during_two_updates_saves_and_both_are_kept(ana, name):
    ana.get(name, FIRST)
    tab = ana.open(name)
    assert ana.get(name, SECOND) == [(name, "replaced")]
    third = SECOND | {"nueva": "Resta"}
    ana.get(name, third)
    for note in ("mía", "mía, y más"):
        ana.save(tab, nota=note)
        assert ana.has(name) == third | {"nota": note}
    assert (len(ana.files()), ana.told()) == (1, [(name, "merged")])


@either
@pytest.mark.parametrize("is_saved_first", [True, False])
def test_when_both_change_one_cell_the_correction_goes_beside_once(ana, name, is_saved_first):
    ana.get(name, FIRST)
    tab, beside = ana.open(name), name.replace(".", "_nueva.")
    if is_saved_first:
        ana.save(tab, enunciado="mío")
    told = ana.get(name, SECOND)
    ana.save(tab, enunciado="mío")
    assert (told + ana.told())[-1] == (name, "beside")
    assert (ana.has(name), ana.has(beside)) == (FIRST | {"enunciado": "mío"}, SECOND)
    (ana.folder / beside).unlink()
    ana.save(tab, enunciado="aún mío")
    assert (ana.update(), len(ana.files())) == ([], 1)


def test_editing_the_corrected_cell_afterwards_is_no_clash(ana):
    ana.get(LESSON, FIRST)
    ana.get(LESSON, SECOND)
    ana.save(ana.open(LESSON), enunciado="mío")
    assert (ana.update(), ana.files()) == ([], ["a.ipynb"])


def test_two_tabs_that_both_write_are_still_told_of_each_other(ana):
    ana.get(LESSON, FIRST)
    one, other = ana.open(LESSON), ana.open(LESSON)
    ana.get(LESSON, SECOND)
    ana.save(one, nota="mía")
    assert ana.open(LESSON)["hash"] != other["hash"]


def test_an_assignment_changes_only_when_asked_and_the_next_login_tells_once(ana):
    ana.get(TASK, FIRST)
    assert not ana.home.has_corrections_to_tell()
    ana.publish(TASK, notebook(SECOND))
    assert ana.home.has_corrections_to_tell()
    ana.update()
    ana.save(ana.open(TASK), respuesta="4")
    assert ana.has(TASK) == FIRST | {"respuesta": "4"}
    assert (list(ana.home.outdated("t")), ana.home.has_corrections_to_tell()) == ([TASK], False)


def test_a_lesson_corrected_as_the_server_starts_is_told_later_and_a_new_one_diverts_no_login(ana):
    assert ana.get(LESSON, FIRST) == []
    ana.publish("lecciones/b.ipynb", notebook(FIRST))
    ana.home.update_lessons()
    assert not ana.home.has_corrections_to_tell()
    ana.publish(LESSON, notebook(SECOND))
    ana.home.update_lessons()
    assert ana.home.has_corrections_to_tell()
    assert ana.update() == [("lecciones/b.ipynb", "added"), (LESSON, "replaced")]


def test_data_files_are_added_or_replaced_unless_edited(ana):
    ana.get(TASK, FIRST)
    for content, how in ((b"1", "added"), (b"2", "replaced")):
        ana.publish(DATA, content)
        assert list(ana.home.outdated("t")) == [DATA]
        assert (ana.fetch(), (ana.folder / DATA).read_bytes()) == ([(DATA, how)], content)
    (ana.folder / DATA).write_text("míos")
    assert ana.get(TASK, SECOND) == [(TASK, "replaced")]
    ana.publish(DATA, b"3")
    assert ana.fetch() == [(DATA, "beside")]
    assert [path.read_text() for path in sorted(ana.folder.glob("tareas/t/*.csv"))] == ["míos", "3"]


def test_a_data_file_open_in_the_editor_loses_neither(ana):
    ana.publish(DATA, b"1")
    ana.fetch()
    tab = ana.open(DATA)
    ana.publish(DATA, b"2")
    ana.fetch()
    ana.save(tab | {"content": "1, y lo mío"})
    assert [path.read_text() for path in sorted(ana.folder.glob("tareas/t/*.csv"))] == ["1, y lo mío", "2"]


def test_a_copy_with_no_stamp_is_outdated_only_if_a_locked_cell_differs(ana):
    """As one that was fetched with 0.3.0, or with nbgrader's own code."""
    own = notebook(FIRST | {"respuesta": "4"}, locked=["enunciado"])
    (ana.folder / TASK).parent.mkdir(parents=True)
    (ana.folder / TASK).write_bytes(own)
    ana.publish(TASK, notebook(FIRST, locked=["enunciado"]))
    assert ana.home.outdated("t") == {}
    ana.publish(TASK, notebook(SECOND, locked=["enunciado"]))
    assert list(ana.home.outdated("t")) == [TASK]
    assert ana.fetch() == [(TASK, "beside")]
    assert ((ana.folder / TASK).read_bytes(), ana.has("tareas/t/t_nueva.ipynb")) == (own, SECOND)


@pytest.mark.parametrize("record", ["{", '{"format": 1, "files": {}}'])
def test_a_lost_record_or_a_damaged_notebook_loses_nothing(ana, record):
    ana.get(LESSON, FIRST)
    (ana.folder / LESSON).write_text("{ mis apuntes")
    (ana.folder / ".nnetcourse-copia.json").write_text(record)
    assert ana.get(LESSON, SECOND) == [(LESSON, "beside")]
    assert (ana.folder / LESSON).read_text() == "{ mis apuntes"


def test_own_cells_keep_their_place_and_deleted_ones_stay_deleted():
    own = edited(
        FIRST, {"x": "1", "titulo": "## Suma", "enunciado": "Suma 2 y 2", "y": "2", "respuesta": "4"}
    )
    new = notebook({"titulo": "## Suma", "otro": "Suma 5", "respuesta": "", "final": "## Fin"})
    ids = [id for id, _ in texts_of(merging.merged(own, new))]
    assert ids == ["x", "titulo", "y", "otro", "respuesta"]
    assert merging.changed_sections(own, new) == ["Suma"]


def test_an_answer_is_not_merged_into_another_question_or_out_of_the_notebook():
    def labelled(content, label):
        stored = json.loads(content)
        stored["cells"][2]["metadata"]["nbgrader"] = {"grade_id": label, "points": len(label)}
        return stored

    own = json.loads(merging.stamped(cells.dump(labelled(notebook(FIRST), "pregunta-1"))))
    own["cells"][2]["source"] = "4"
    own = cells.dump(own)
    assert merging.merged(own, cells.dump(labelled(notebook(SECOND), "pregunta-1")))
    assert merging.merged(own, cells.dump(labelled(notebook(SECOND), "pregunta-2"))) is None
    assert merging.merged(own, notebook({"titulo": "## Suma"})) is None


def test_cells_that_the_student_reordered_are_left_so():
    for order in list(permutations(FIRST))[1:4]:
        assert merging.merged(edited(FIRST, {id: FIRST[id] for id in order}), notebook(SECOND)) is None


versions = st.dictionaries(st.sampled_from("abcd"), st.sampled_from("xy"), min_size=1)


@settings(max_examples=150, deadline=None)
@given(first=versions, mine=versions, theirs=versions)
def test_a_merge_has_every_change_of_both_or_is_refused_for_a_clash(first, mine, theirs):
    first, mine, theirs = (dict(sorted(one.items())) for one in (first, mine, theirs))
    both = merging.merged(edited(first, mine), notebook(theirs))
    clashes = [id for id in "abcd" if len({first.get(id), mine.get(id), theirs.get(id)}) == 3]
    assert (both is None) == bool(clashes)
    if both:
        expected = {id: (theirs if mine.get(id) == first.get(id) else mine).get(id) for id in "abcd"}
        assert sorted(texts_of(both)) == [(id, text) for id, text in expected.items() if text]
        assert merging.comes_from(both, notebook(theirs))
