"""The class report's figures."""

from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, graded_class, published
from tests.office.reports import section


def test_the_figures(course, tmp_path):
    people = [*CLASS, (104, "Noa Ejemplo", "noa@example.org")]
    graded_class(course, tmp_path, {ANA: 1, LUIS: 0.5, EVA: 0, "noa@example.org": "Solo hay un PDF."}, people)
    done = published(course, XOR)
    assert "Media 5; mediana 5. Llegan al 5: 2 de 3. 1 0–1 1–2 2–3 3–4 4–5 1 5–6" in section(done, "notas")
    assert "gradientes 33 % (1 de 3) 1,5 / 3" in section(done, "ejercicios")
    assert "signo cambiado sigmoide 08_xor 2" in section(done, "errores")
    assert "Noa Ejemplo noa@example.org Solo hay un PDF." in section(done, "revisar")
