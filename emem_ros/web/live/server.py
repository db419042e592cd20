"""The page over HTTP. The document and the 3D library are the same for every home; all else is under /api."""

from __future__ import annotations

import gzip
import importlib.util
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from cheroot import wsgi
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from emem_ros.common.errors import EmemError, InputError, unknown
from emem_ros.web.data import Json
from emem_ros.web.document import document
from emem_ros.web.live.access import Access, RefusedError
from emem_ros.web.live.edits import EDITS
from emem_ros.web.live.form import Form
from emem_ros.web.live.robot import Errand, RobotLink
from emem_ros.web.live.site import Site

LARGEST_REQUEST = 32_000  # bytes
_THREADS = 16
_SLOW_AT_ONCE = 12  # the other threads are kept for the robot, so that Stop never waits behind questions
_ERRANDS: tuple[Errand, ...] = ("find", "fetch")
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving(site: Site, access: Access) -> Iterator[str]:
    """Serves on threads, and gives the page's address."""
    server = wsgi.Server((access.host, access.port), application(site, access), _THREADS, request_queue_size=64)
    server.max_request_header_size, server.shutdown_timeout = LARGEST_REQUEST, 1
    try:
        server.prepare()
    except (OSError, ValueError) as error:
        cause = "another program has that port" if "in use" in str(error) else error
        raise EmemError(f"cannot listen on {access.host!r}, port {access.port}: {cause}") from None
    thread = threading.Thread(target=server.serve, name="web", daemon=True)
    thread.start()
    threading.Thread(target=_warm_up, args=(site,), name="web warm-up", daemon=True).start()
    try:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(access.host, access.host)
        yield f"http://{f'[{host}]' if ':' in host else host}:{server.bind_addr[1]}/"
    finally:
        server.stop()
        thread.join()
        site.close()


def _warm_up(site: Site) -> None:
    with suppress(EmemError):  # the page will say so
        _library()
        while site.state(None, "")["pending"]:
            pass


def application(site: Site, access: Access) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    page = document(["scene", "server", "forms", "robot", "journal", "live"], {"title": "Memory"}, served=True)
    slow, writing = threading.BoundedSemaphore(_SLOW_AT_ONCE), threading.Lock()

    @contextmanager
    def turn() -> Iterator[None]:
        if not slow.acquire(blocking=False):
            raise RefusedError(503, "the page's server is busy: try again")
        try:
            yield
        finally:
            slow.release()

    @app.before_request
    def admit() -> None:
        if request.endpoint not in ("front", "library"):
            access.admit(request.headers)  # type: ignore[arg-type]

    @app.after_request
    def finish(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(RefusedError)
    @app.errorhandler(EmemError)
    @app.errorhandler(HTTPException)
    def refuse(error: Any) -> tuple[Json, int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 500
        return {"error": str(error)}, getattr(error, "status", 400 if isinstance(error, InputError) else 503)

    @app.get("/")
    def front() -> str:
        return page

    @app.get("/deck.js")
    def library() -> Any:
        packed = "gzip" in request.accept_encodings
        response = Response(_library() if packed else gzip.decompress(_library()), mimetype="text/javascript")
        response.headers.update({"Cache-Control": "no-cache", "Vary": "Accept-Encoding"})
        response.content_encoding = "gzip" if packed else None
        response.add_etag()
        return response.make_conditional(request)

    @app.get("/api/state")
    def state() -> Json:
        form = Form(request.args.to_dict())
        with turn():
            news = site.state(form.time("at"), form.optional("cursor") or "")
        return news | {"title": site.title, "editable": site.writer is not None}

    @app.get("/api/object")
    def detail() -> Json:
        form = Form(request.args.to_dict())
        with turn():
            return site.detail(form.text("name"), form.time("at"))

    @app.get("/api/search")
    def search() -> Json:
        form = Form(request.args.to_dict())
        with turn():
            return site.search(form.text("text"), form.time("at"))

    @app.get("/api/journal")
    def journal() -> Json:
        with turn():
            return site.journal(Form(request.args.to_dict()).time("at"))

    @app.post("/api/edit/<what>")
    def edit(what: str) -> Json:
        if what not in EDITS:
            raise unknown("edit", what, EDITS)
        if site.writer is None:
            raise RefusedError(403, "this page is read-only")
        form = Form(request.get_json())
        with turn(), writing, site.writer() as (memory, t):
            return {"said": EDITS[what](memory, t, form)}

    @app.get("/api/robot")
    def robot() -> Json:
        return {"robot": site.robot_state()}

    @app.post("/api/robot/<what>")
    def command(what: str) -> Json:
        if site.writer is None:
            raise RefusedError(403, "this page is read-only")
        if site.robot is None:
            raise InputError("no robot is connected to this page")
        _command(site.robot, what, Form(request.get_json()))
        return robot()

    return app


def _command(robot: RobotLink, what: str, form: Form) -> None:
    if what == "send":
        robot.send(form.choice("errand", _ERRANDS), form.text("what"), (form.optional("place") or "").strip())
    elif what == "answer":
        robot.answer(form.text("question"), form.text("answer"))
    elif what == "stop":
        robot.stop()
    elif what == "resume":
        robot.resume()
    else:
        raise unknown("command", what, ("send", "answer", "stop", "resume"))


@cache
def _library() -> bytes:
    """deck.gl, gzipped, as its makers' Python package carries it. The package itself is slow to import."""
    package = importlib.util.find_spec("pydeck")
    assert package and package.origin
    return gzip.compress((Path(package.origin).parent / "nbextension/static/index.js").read_bytes(), 3, mtime=0)
