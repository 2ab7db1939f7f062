"""MLflow's server as `ui` and a cluster's head run it: `mlflow server --app-name noisesweep`.

MLflow trusts whoever connects from this machine. Its assistant runs commands for them, and its API
reads and writes any file that the server may. On a login node, that is every other user. So the
assistant is off, and a connection must come from the server's own user, as an SSH tunnel does.
"""

import os
import socket
import sys
from pathlib import Path

from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_CONNECTIONS = Path("/proc/net/tcp")  # Linux has it. Elsewhere a machine is taken to have one user
_ESTABLISHED = "01"  # a socket that has been closed is listed as root's
# Or the assistant's panel would cover a quarter of the page on a first visit.
_NO_PANEL = "localStorage.setItem('mlflow.assistant.fab.autoOpenedOnFirstLoad_v1', 'true')"


def create_app() -> ASGIApp:
    from mlflow.server import app as flask_app
    from mlflow.server.fastapi_app import app as mlflow_app

    page = Path(flask_app.static_folder, "index.html").read_text("utf-8")
    page = page.replace("<head>", f"<head><script>{_NO_PANEL}</script>", 1)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        answer: Response | ASGIApp = mlflow_app
        if scope["type"] == "lifespan":
            pass
        elif not is_own_user(scope["client"], scope["server"]):
            answer = PlainTextResponse("This MLflow server belongs to another user.", 403)
        elif "/mlflow/assistant" in scope["path"]:
            answer = PlainTextResponse("noisesweep switches MLflow's assistant off.", 403)
        elif scope["path"] == "/":
            answer = HTMLResponse(page)
        await answer(scope, receive, send)

    return guarded


def is_own_user(client: tuple[str, int], server: tuple[str, int]) -> bool:
    """Whether this user, or root, holds the client's end of a connection on this machine."""
    if not _CONNECTIONS.exists():
        return True
    wanted = [_as_listed(*client), _as_listed(*server), _ESTABLISHED]
    rows = map(str.split, _CONNECTIONS.read_text().splitlines())
    return any(row[1:4] == wanted and int(row[7]) in (os.getuid(), 0) for row in rows)


def _as_listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
