"""Jupyter's files, for a student whose open notebooks may be updated."""

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from nnetcourse.grading.web.places import Places
from nnetcourse.grading.web.student.home import Home


class HomeContents(AsyncLargeFileManager):
    """Lets a tab save over an update that it has not seen, and then brings the update in again.

    Before saving, JupyterLab compares the file's hash with the one that it loaded. If they differ, it makes
    the student choose between their text and the file's. So an update does not change the hash that it gets.
    """

    async def get(
        self,
        path: str,
        content: bool = True,
        type: Any = None,
        format: Any = None,
        require_hash: bool = False,
    ) -> dict[str, Any]:
        model: dict[str, Any] = await super().get(path, content, type, format, require_hash)
        if model.get("hash"):
            model["hash"] = self._home().known_hash(model["path"], model["hash"])
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> dict[str, Any]:
        saved: dict[str, Any] = await super().save(model, path)
        try:
            if saved["type"] != "directory" and "chunk" not in model:
                self._home().mend(saved["path"])
        except OSError as error:  # the student's own text is saved
            self.log.warning("No se puede actualizar %s: %s", path, error)
        return saved

    def _home(self) -> Home:
        return Home(Path(self.root_dir), Places.of_this_hub())
