"""The explorer's requests. Each calls one method of the session, and none reads a file by its name."""

import logging
import secrets
import threading
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from flask import Flask, Response, abort, g, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from deepclust.errors import DeepclustError, InputError
from deepclust.explorer.draft import parse_step
from deepclust.explorer.session import Session, View
from deepclust.report.bundle import page_template

LOOPBACK_NAMES = ("127.0.0.1", "localhost")
MAX_REQUEST_BYTES = 20_000_000
MAX_CARDS = 200
HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
BEHIND = "The result was changed in another tab. This tab now shows that, and your last step was not taken."


def create_app(session: Session, token: str) -> Flask:
    """Return the application for one session, which answers only requests that have the token."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    _guard(app, token)
    _one_at_a_time(app)
    _word_errors(app)
    _add_views(app, session)
    _add_changes(app, session)
    return app


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def check() -> None:
        # Another site can point its own name at this machine, but a browser's two headers then show that.
        if urlsplit(f"//{request.host}").hostname not in LOOPBACK_NAMES:
            abort(403, "The explorer answers only under the name 127.0.0.1 or localhost.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "The explorer does not answer other sites.")
        given = request.args.get("token") or request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, "Open the address that `deepclust explore` printed last, with its token.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _one_at_a_time(app: Flask) -> None:
    lock = threading.Lock()

    @app.before_request
    def wait_for_turn() -> None:
        g.has_turn = lock.acquire()

    @app.teardown_request
    def end_turn(_: BaseException | None) -> None:
        if g.pop("has_turn", False):
            lock.release()


def _word_errors(app: Flask) -> None:
    @app.errorhandler(Exception)
    def worded(error: Exception) -> tuple[View, int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 400
        if isinstance(error, DeepclustError | OSError):
            return {"error": str(error)}, 422
        if isinstance(error, ValidationError | LookupError):
            return {"error": "The explorer did not understand that request. Reload the page."}, 400
        logging.getLogger(__name__).exception("A request failed.")
        return {"error": f"Something went wrong, and nothing was changed: {error!r}"}, 500


def _add_views(app: Flask, session: Session) -> None:
    def rows(name: str = "rows") -> np.ndarray:
        positions = np.array(request.get_json()[name])
        count = session.result.counts.n_rows
        if positions.size and not (
            positions.dtype.kind == "i" and 0 <= positions.min() <= positions.max() < count
        ):
            raise InputError(f"Rows go by their positions, 0 to {count - 1:,}.")
        return positions.astype(int).ravel()

    @app.get("/")
    def page() -> str:
        return page_template("explorer.html.jinja", "report", "explorer").render()

    @app.get("/api/start")
    def start() -> View:
        return session.start

    @app.get("/api/state")
    def state() -> View:
        return session.state()

    @app.get("/api/revision")
    def revision() -> View:
        return {"revision": session.revision}

    @app.get("/api/colourings/<int:position>")
    def colouring(position: int) -> View:
        return session.colouring(position)

    @app.get("/api/tables/<int:count>")
    def table(count: int) -> list[View]:
        if count not in session.result.model.levels_:
            raise InputError(f"There is no level of {count} clusters.")
        return session.table(count)

    @app.get("/api/timeline")
    def timeline() -> View:
        return session.timeline() if session.start["hasTimeline"] else abort(404)

    @app.get("/api/question")
    def question() -> View:
        return session.question()

    @app.post("/api/search")
    def search() -> View:
        return session.search(str(request.get_json()["query"]))

    @app.post("/api/cards")
    def cards() -> list[View]:
        return session.cards(rows()[:MAX_CARDS])

    @app.post("/api/contrast")
    def contrast() -> View:
        return session.contrast(rows(), rows("others") if request.get_json().get("others") else None)

    @app.post("/api/csv")
    def csv() -> Response:
        return Response(session.csv(rows()).encode("utf-8-sig", "replace"), mimetype="text/csv")


def _add_changes(app: Flask, session: Session) -> None:
    def content() -> dict[str, Any]:
        """Return the request, unless its tab has not seen the latest change."""
        given = request.get_json()
        if given["revision"] != session.revision:
            abort(409, BEHIND)
        return given

    @app.post("/api/step")
    def step() -> View:
        message = session.take(parse_step(content()["step"]))
        return session.state() | {"message": message}

    @app.post("/api/undo")
    def undo() -> View:
        content()
        session.undo()
        return session.state()

    @app.post("/api/redo")
    def redo() -> View:
        content()
        session.redo()
        return session.state()

    @app.post("/api/save")
    def save() -> View:
        folder = session.save(str(content()["name"]).strip())
        return session.state() | {"message": f"Saved in {folder}"}
