"""``from nnetcourse.exercises.tareas.TAREA import …``: how a notebook takes names from its declaration."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from nnetcourse.exercises import bundles, registry
from nnetcourse.exercises.selfcheck.memory import Memory

__path__: list[str] = []


class _Importer:
    """Each module here has the names of a public declaration: the notebook's own, or else the package's."""

    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        package, _, assignment = name.rpartition(".")
        if package != __name__:
            return None
        declared = Memory.of(vars(sys.modules["__main__"])).declared(assignment)
        for source in (declared, registry.packaged()):
            for bundle in source.bundles(assignment):
                if bundle.is_public:
                    loader: Any = self
                    return ModuleSpec(name, loader, loader_state=bundle)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        names = vars(bundles.run(module.__spec__.loader_state))
        vars(module).update({name: value for name, value in names.items() if not name.startswith("__")})


sys.meta_path.append(_Importer())
