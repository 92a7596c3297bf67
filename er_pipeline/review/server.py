"""HTTP on loopback, for this page only: other hosts, origins and sites get nothing."""

import json
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, NoReturn
from urllib.parse import parse_qs

from pydantic import ValidationError

from er_pipeline.entities.labelling import Contradiction
from er_pipeline.errors import InputError
from er_pipeline.formats.records import RawRecords
from er_pipeline.learning.session import Session
from er_pipeline.review.routes import Routes
from er_pipeline.review.showing import Json
from er_pipeline.settings.model import Settings

HOST = "127.0.0.1"
MAX_BODY_BYTES = 10_000  # an action is a few numbers
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
STATIC = {f"/{file.name}": file for file in files(__package__).joinpath("static").iterdir()}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # keeps records out of the browser's disk cache
}


def serve(
    folder: Path, raw: RawRecords, session: Session, settings: Settings, port: int, on_ready: Callable[[str], object]
) -> NoReturn:
    """Until interrupted. `on_ready` gets the URL once that answers. For port 0 the system chooses one."""
    with Server(Routes(folder, raw, session, settings), port) as server:
        on_ready(server.url)
        while True:
            server.serve_forever()


class Server(ThreadingTCPServer):
    """A thread per connection, since browsers open some that they never use. `HTTPServer` would add a DNS look-up."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 64  # a browser asks for all the page's files at once

    def __init__(self, routes: Routes, port: int) -> None:
        try:
            super().__init__((HOST, port), partial(Handler, routes))
        except (OSError, OverflowError) as error:
            raise InputError(f"Port {port} cannot be used: {error}. Choose another with --port.") from None
        self.routes, self.url = routes, f"http://{HOST}:{self.server_address[1]}"

    def __exit__(self, *exception: object) -> None:
        self.server_close()
        # Lets a request that is under way finish, and no other begin: Python must not exit under a running kernel.
        self.routes.turn.acquire()


class Handler(BaseHTTPRequestHandler):
    def __init__(self, routes: Routes, *arguments: Any) -> None:
        self.routes = routes
        with suppress(ConnectionError):  # the tab was closed
            super().__init__(*arguments)

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if self._is_foreign(may_be_link=path == "/"):
            self._refuse()
        elif file := STATIC.get("/index.html" if path == "/" else path):
            self._send(HTTPStatus.OK, MEDIA_TYPES[Path(file.name).suffix], file.read_bytes())
        elif path == "/api/state":
            self._reply(self.routes.state)
        elif path == "/api/entities":
            self._reply(lambda: self.routes.entities(parse_qs(query)))
        else:
            self._send_json(HTTPStatus.NOT_FOUND, {"error": "There is no such page."})

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if self._is_foreign():
            self._refuse()
        elif self.path != "/api/act" or not length.isdecimal() or float(length) > MAX_BODY_BYTES:
            self._send_json(HTTPStatus.BAD_REQUEST, {"error": "That is not an action of this page."})
        else:
            # No form can set a header, and no other site's script may without a preflight, which gets no answer.
            self._reply(partial(self.routes.act, self.headers["Er-Sitting"], self.rfile.read(int(length))))

    def log_message(self, format: str, *args: Any) -> None:
        """A search would put people's names in the terminal."""

    def _is_foreign(self, *, may_be_link: bool = False) -> bool:
        """The host's name stops DNS rebinding. Its port may be any, as at the near end of an SSH tunnel."""
        host = self.headers.get("Host", "").lower()
        name, _, port = host.partition(":")
        followed_link = may_be_link and self.headers["Sec-Fetch-Dest"] == "document"
        return (
            name not in (HOST, "localhost")
            or not (port.isdecimal() or name == host)
            or self.headers["Origin"] not in (None, f"http://{host}")
            or not (self.headers["Sec-Fetch-Site"] in (None, "none", "same-origin") or followed_link)
        )

    def _refuse(self) -> None:
        self._send_json(HTTPStatus.FORBIDDEN, {"error": f"er review answers only its own page, on {HOST}."})

    def _reply(self, route: Callable[[], Json]) -> None:
        try:
            status, reply = HTTPStatus.OK, route()
        except ValidationError as error:
            problem = error.errors()[0]
            status, reply = HTTPStatus.BAD_REQUEST, {"error": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"}
        except (InputError, OSError) as error:
            status, reply = HTTPStatus.CONFLICT, {"error": str(error)}
            if isinstance(error, Contradiction) and error.chain:
                reply["chain"] = self.routes.display.chain(error)
        except Exception:
            traceback.print_exc()
            status, reply = HTTPStatus.INTERNAL_SERVER_ERROR, {"error": "er review failed. See its terminal."}
        self._send_json(status, reply)

    def _send_json(self, status: HTTPStatus, reply: Json) -> None:
        self._send(status, "application/json", json.dumps(reply).encode())

    def _send(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{media_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
