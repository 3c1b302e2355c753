"""The explorer's server, which listens on this machine alone."""

import html
import secrets
import socket
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path
from typing import Any, Self

from werkzeug.serving import WSGIRequestHandler, make_server

from deepclust.errors import InputError
from deepclust.explorer.routes import create_app
from deepclust.explorer.session import Session
from deepclust.runs.editing import open_result
from deepclust.storage.files import locked

HOST = "127.0.0.1"
POLL_SECONDS = 0.1


def explore(
    result: str | PathLike[str],
    *,
    port: int = 0,
    data: str | PathLike[str] | None = None,
    trusted: Iterable[str] = (),
) -> "Explorer":
    """Start the explorer for a result, in the background. As a cell's last line, it shows in a notebook.

    Parameters
    ----------
    result : str or Path
        The folder of a run. It stays as it is.
    port : int
        The port to listen on. By default any free one is taken.
    data : str or Path, optional
        The file that was clustered, if it has moved.
    trusted : list of str
        As for `load`.

    Returns
    -------
    Explorer
    """
    return Explorer(Path(result), port, data=None if data is None else Path(data), trusted=list(trusted))


class _Unlogged(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A request's address may hold the token."""


class Explorer:
    """A running explorer. `explore` starts one, and a `with` block stops it.

    Parameters
    ----------
    result, port, **opening
        As for `explore`.

    Attributes
    ----------
    url : str
        Its address, with the token. Whoever has that on this machine can see the rows.
    """

    def __init__(self, result: Path, port: int = 0, **opening: Any) -> None:
        folder = result.resolve()
        token = secrets.token_urlsafe()
        with ExitStack() as stack:
            listener = stack.enter_context(_listening(port))
            if folder.is_dir():
                _claim(folder, stack)
            session = Session(open_result(folder, keeps_ignored=True, **opening))
            app = create_app(session, token)
            server = make_server(
                HOST, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
            )
            self._thread = threading.Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True)
            self._thread.start()
            stack.callback(self._thread.join)
            stack.callback(server.shutdown)
            self._resources = stack.pop_all()
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"

    def wait(self) -> None:
        """Return once it has been stopped."""
        while self._thread.is_alive():
            self._thread.join(POLL_SECONDS)  # On Windows, Ctrl-C does not end a wait that has no limit.

    def stop(self) -> None:
        """Stop serving. Unsaved changes stay in the draft."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<Explorer at {self.url}>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 48rem; border: 1px solid #dde2e8"
        return f'<iframe title="Explorer" style="{style}" src="{html.escape(self.url)}"></iframe>'


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = error.strerror.partition(" (")[0].lower() if error.strerror else "it is in use"
        raise InputError(f"Port {port} cannot be used: {cause}. Choose another, or leave it out.") from None


def _claim(folder: Path, stack: ExitStack) -> None:
    """Keep a second explorer from writing over the draft. Where nothing can be written, none could."""
    with suppress(OSError):
        try:
            stack.enter_context(locked(folder.with_name(f".{folder.name}.explorer.lock"), timeout=0))
        except TimeoutError:
            raise InputError(
                f"Another explorer has {folder.name} open. Use its address, or stop it."
            ) from None
