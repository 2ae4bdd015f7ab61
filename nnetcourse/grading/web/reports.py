"""The class report and the pages that it links to, for any course under the server's folder.

Jupyter's own ``files/`` refuses a link that is followed from JupyterLab's viewer. There the report adds
``.abrir`` to its links, which leads here whatever folder the server was started in.
"""

from pathlib import Path

from jupyter_server.auth.decorator import authorized
from jupyter_server.utils import url_escape, url_path_join
from tornado import web

from nnetcourse.grading.web.base import Handler, is_course


class _FromViewer(Handler):
    @web.authenticated
    def get(self, name: str) -> None:
        self.redirect(url_path_join(self.base_url, "nnetcourse", url_escape(name)))


class _Report(Handler):
    @property
    def content_security_policy(self) -> str:
        return "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"

    @web.authenticated
    @authorized
    def get(self, name: str) -> None:
        page = Path(self.contents_manager.root_dir, name)
        if Path(name).anchor or ".." in page.parts or not page.is_file():
            raise web.HTTPError(404)
        for folder in page.parents:
            is_published = folder.name in ("grades", "feedback") and is_course(folder.parent)
            if is_published and page.resolve().is_relative_to(folder.resolve()):
                self.finish(page.read_bytes())
                return
        raise web.HTTPError(404)


ROUTES = [(r"files/(.+\.html)\.abrir", _FromViewer), (r"nnetcourse/(.+\.html)", _Report)]
