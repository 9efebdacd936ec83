"""Has MkDocs turn the Markdown into HTML. It empties the folder that it builds in, so it gets a spare one."""

import logging
import os
import tempfile
from pathlib import Path

from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.publish.text.markup import Files

# The first has links from the host's root, which break under a sub-path. The second holds the day's date.
_LEFT_OUT = ("site/404.html", "site/sitemap.xml.gz")


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def build(sources: Files, out: Path) -> tuple[dict[str, bytes], list[str]]:
    """Gives the sources with the `site` folder added, and what `mkdocs build --strict` would object to."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build as run_mkdocs
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    files = {
        path: content if isinstance(content, bytes) else content.encode("utf-8", "replace")
        for path, content in sources.items()
    }
    log, complaints = logging.getLogger("mkdocs"), _Complaints()
    log.addHandler(complaints)
    try:
        with tempfile.TemporaryDirectory(prefix="rulecheck-") as spare:
            for path, content in files.items():
                Path(spare, path).parent.mkdir(parents=True, exist_ok=True)
                Path(spare, path).write_bytes(content)
            settings = str(Path(spare, "mkdocs.yml"))
            config = load_config(settings, config_file_path=settings)
            config.plugins.on_startup(command="build", dirty=False)
            try:
                run_mkdocs(config)
            finally:
                config.plugins.on_shutdown()
            built = (file for file in sorted(Path(spare, "site").rglob("*")) if file.is_file())
            files |= {file.relative_to(spare).as_posix(): file.read_bytes() for file in built}
    except (MkDocsException, OSError) as problem:
        message = f"MkDocs could not build the site: {'; '.join([*complaints.messages, str(problem)])}"
        raise error(
            Code.UNWRITABLE_FILE, Span(Source(str(out))), message, "mend that and try again"
        ) from None
    finally:
        log.removeHandler(complaints)
    return {path: content for path, content in files.items() if path not in _LEFT_OUT}, complaints.messages
