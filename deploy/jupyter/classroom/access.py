"""Logging out of the Hub ends the access to a server. By itself, a server trusts a token for five minutes."""

import asyncio
from contextlib import suppress
from typing import Any

from jupyter_server.base.handlers import FileFindHandler
from jupyterhub.singleuser.extension import JupyterHubIdentityProvider
from tornado.web import HTTPError
from tornado.websocket import WebSocketHandler

# The event loop keeps only weak references to its tasks.
_watching: set[asyncio.Task[None]] = set()


class Identity(JupyterHubIdentityProvider):
    """Asks the Hub about each request, and about an open websocket every ``HubOAuth.cache_max_age``."""

    async def get_user(self, handler: Any) -> Any:
        # JupyterLab's own scripts and styles are many, and the same for everyone.
        if not isinstance(handler, FileFindHandler):
            self.hub_auth.cache.clear()
        user = await super().get_user(handler)
        if user and isinstance(handler, WebSocketHandler):
            task = asyncio.create_task(self._close_at_logout(handler))
            _watching.add(task)
            task.add_done_callback(_watching.discard)
        return user

    async def _close_at_logout(self, socket: WebSocketHandler) -> None:
        """Ends when the socket does, whoever closes it."""
        token = self.hub_auth.get_token(socket)
        while not _has_ended(socket):
            # A Hub that is too busy to answer has not said that anyone left.
            with suppress(HTTPError):
                if not await self.hub_auth.user_for_token(token, sync=False):
                    socket.close()
            await asyncio.sleep(1)


def _has_ended(socket: WebSocketHandler) -> bool:
    """Whether it was refused, or was open and no longer is. Its status is 200 until either is decided."""
    return socket.get_status() != 200 and socket.ws_connection is None
