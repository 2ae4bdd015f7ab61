"""A key made with this pandas, and a public declaration, checked with Colab's."""

import pytest

from nnetcourse.grading.handout.standalone import standalone
from tests.colab import runtime
from tests.exercises import shop

pytestmark = pytest.mark.skipif(not runtime.PYTHON, reason=runtime.MISSING)


def test_the_same_answers_pass_and_fail(tmp_path):
    checks = "\n".join(f'comprobar("{shop.TAREA}", "{name}")' for name in shop.RIGHT)
    slips = [shop.SLIPS["medias"], shop.SLIPS["Dual"]]
    cells = [
        shop.IMPORTS,
        *shop.RIGHT.values(),
        shop.key("public"),
        checks,
        shop.key(),
        checks,
        *slips,
        checks,
    ]
    ran = runtime.run_all(standalone(runtime.of(*cells), {}), tmp_path)
    passed, failed = runtime.printed(ran), runtime.printed(ran, "stderr")
    for name in shop.RIGHT:
        assert passed.count(f"✓ {name}: correcto.") == (2 if name in ("medias", "Dual", "pendiente") else 3)
    assert "? pendiente: no se puede comprobar aquí." in passed
    assert failed.count("Cambiando solo lo señalado") == 2
    assert "2   Gijón     3.0         4" in failed and "(a * b).derivada    # ← paso 8" in failed
