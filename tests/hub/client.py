"""A user without a browser: the requests that JupyterLab makes, through the Hub's proxy on loopback."""

import json
import time
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import requests
import websocket

from tests.hub.server import PATIENCE


class Client:
    def __init__(self, server, login):
        self.login, self.port, self.settings = login, server.port, server.settings
        self.scheme = urlsplit(self.settings.bind_url).scheme
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = self.settings.certificate or True
        self.token = self.kernel = None

    def request(self, method, path, host=None, **options):
        """Every request goes to 127.0.0.1; ``host`` only chooses the proxy's route."""
        headers = {"Host": host} if host else {}
        if self.token:
            headers["Authorization"] = f"token {self.token}"
        url = f"{self.scheme}://127.0.0.1:{self.port}{path}"
        options = {"headers": headers, "allow_redirects": False, "timeout": 5 * PATIENCE, **options}
        return self.session.request(method, url, **options)

    def log_in(self, password):
        """Whether the Hub's authenticator accepts the password. If it does, later requests carry a token."""
        body = {"auth": {"username": self.login, "password": password}}
        answer = self.request("POST", f"/hub/api/users/{self.login}/tokens", json=body)
        assert answer.status_code in (201, 403), answer.text
        self.token = answer.json().get("token")
        return answer.ok

    def server_state(self):
        """The Hub's record of this user's server; None if it is stopped."""
        return self.request("GET", f"/hub/api/users/{self.login}").json()["servers"].get("")

    def start_server(self):
        if not self.server_state():
            self.request("POST", f"/hub/api/users/{self.login}/server").raise_for_status()
        # The stream that the waiting page follows, which ends when the start does.
        events = self.request("GET", f"/hub/api/users/{self.login}/server/progress").text
        assert '"ready": true' in events, events

    def host_of(self, login):
        """The Host header that reaches a user's server."""
        from jupyterhub.utils import subdomain_hook_idna

        hub = urlsplit(self.settings.public_url).netloc
        return hub if self.settings.single_domain else subdomain_hook_idna(login, hub, "user")

    def lab(self, method, path, **options):
        """The JSON answer of this user's own server."""
        answer = self.request(method, f"/user/{self.login}/{path}", self.host_of(self.login), **options)
        answer.raise_for_status()
        return answer.json() if answer.content else None

    def assignment(self, action, name):
        """What a button of the Assignment List does."""
        body = {"course_id": self.settings.course, "assignment_id": name}
        answer = self.lab("POST", f"assignments/{action}", json=body)
        assert answer["success"], answer["value"]
        return answer["value"]

    def run(self, *cells, folder="", stream="stdout"):
        """Run cells in this user's kernel, and return what they print. An error in any is raised.

        With ``stream="stderr"`` it is not: what is written under it is returned too.
        """
        self.kernel = self.kernel or self.lab("POST", "api/kernels", json={"path": folder})["id"]
        channel = websocket.create_connection(
            f"ws://127.0.0.1:{self.port}/user/{self.login}/api/kernels/{self.kernel}/channels",
            host=self.host_of(self.login),
            header={"Authorization": f"token {self.token}"},
            suppress_origin=True,
            skip_utf8_validation=True,
            http_no_proxy=["127.0.0.1"],
            timeout=5 * PATIENCE,
        )
        with closing(channel):
            _await_outputs(channel)
            return "".join(_execute(channel, cell, stream) for cell in cells)


def _send(channel, kind, content):
    """Returns the request's id."""
    identity = uuid.uuid4().hex
    header = {"msg_id": identity, "msg_type": kind, "session": identity, "version": "5.3"}
    request = {"header": header, "parent_header": {}, "metadata": {}, "channel": "shell", "content": content}
    channel.send(json.dumps(request))
    return identity


def _messages(channel):
    """It fails in the end. The socket's own timeout would not, since the server pings it."""
    deadline = time.monotonic() + 5 * PATIENCE
    while True:
        assert time.monotonic() < deadline, "gave up waiting for the kernel"
        kind, data = channel.recv_data(control_frame=True)
        if kind == websocket.ABNF.OPCODE_TEXT:  # binary frames carry the widgets' pictures
            yield json.loads(data)


def _await_outputs(channel):
    """A kernel that has just restarted answers requests before its outputs reach a new connection."""
    asked = {_send(channel, "kernel_info_request", {})}
    for message in _messages(channel):
        if message["parent_header"].get("msg_id") in asked:
            if message["channel"] == "iopub":
                return
            time.sleep(0.05)
            asked.add(_send(channel, "kernel_info_request", {}))


def _execute(channel, code, stream):
    identity = _send(channel, "execute_request", {"code": code, "silent": False, "stop_on_error": False})
    printed = ""
    for message in _messages(channel):
        if message.get("content", {}).get("execution_state") == "restarting":
            return printed
        if message["parent_header"].get("msg_id") != identity:
            continue
        content = message["content"]
        if message["msg_type"] == "error" and stream == "stdout":
            raise RuntimeError(f"{content['ename']}: {content['evalue']}\n{code}")
        if message["msg_type"] == "stream" and content["name"] == stream:
            printed += content["text"]
        if content.get("execution_state") == "idle":
            return printed
