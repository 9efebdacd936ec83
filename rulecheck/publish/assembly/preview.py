"""Serves a built site to this machine alone."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from rulecheck.diagnostics import Code, Source, Span, error

_HOST = "127.0.0.1"
_USUAL_PORT = 8000


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # After publishing again, a reload must not mix old files with new.
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def open_preview(site: Path, port: int | None) -> ThreadingHTTPServer:
    """With no port given it takes the usual one, or else any that is free."""
    handler = partial(_Handler, directory=str(site))
    if port is None:
        with suppress(OSError):
            return ThreadingHTTPServer((_HOST, _USUAL_PORT), handler)
    try:
        return ThreadingHTTPServer((_HOST, port or 0), handler)
    except OSError as problem:
        message = f"cannot serve on this port: {str(problem.strerror).lower()}"
        raise error(Code.BAD_SETTING, Span(Source(f"--port {port}")), message, "give another") from None


def address_of(server: ThreadingHTTPServer) -> str:
    return f"http://{_HOST}:{server.server_port}/"
