"""`rulecheck lsp`."""

from typing import Annotated

import typer

from rulecheck.editor.server import serve


def lsp(
    _: Annotated[
        bool, typer.Option("--stdio", help="Talk over standard input and output, as it does anyway.")
    ] = False,
) -> None:
    """Serve an editor, by the Language Server Protocol."""
    serve()
