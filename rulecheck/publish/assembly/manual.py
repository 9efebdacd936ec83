"""Reads a folder of hand-written pages, to be published beside the games."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rulecheck.diagnostics import Code, RulesError, Source, Span, error
from rulecheck.publish.assembly.output import PUBLISH
from rulecheck.publish.text.markup import Files
from rulecheck.syntax.files import read_source

FOLDER = "manual"
Navigation = list[Any]
"""As in `mkdocs.yml`: each item is a path, or one title with a path or a further list."""


@dataclass(frozen=True)
class Manual:
    title: str
    description: str
    files: Files
    """By their paths in the site's `docs`, as are the entries of `navigation`."""
    navigation: Navigation

    @property
    def first_page(self) -> str:
        return next(iter([*_pages_in(self.navigation, self.files), *_pages_in(list(self.files), self.files)]))


class _Loader(yaml.SafeLoader):
    """Passes over MkDocs's own tags, which can name code to run."""


_Loader.add_multi_constructor("", lambda *_: None)


def read_manual(path: Path, out: Path) -> Manual:
    """`path` is the folder itself, or an `mkdocs.yml` that names it and gives the navigation."""
    settings = {} if path.is_dir() else _settings(path)
    folder = path if path.is_dir() else path.parent / str(settings.get("docs_dir") or "docs")
    here, there = folder.resolve(), out.resolve()
    if there.is_relative_to(here) or any(here.is_relative_to(there / name) for name in ("docs", "site")):
        raise _bad(folder, "these pages and the published site would hold each other", "give another `--out`")
    files: Files = {}
    for file in sorted(folder.rglob("*"), key=lambda file: (file != folder / "index.md", file)):
        name = f"{FOLDER}/{file.relative_to(folder).as_posix()}"
        if file.is_file() and "/." not in name:
            if not PUBLISH.may_write(f"docs/{name}"):
                raise _bad(file, "a site cannot have a file of this name", "take out each `:` and `\\`")
            files[name] = read_source(file).text if name.endswith(".md") else _read(file)
    if not (pages := _pages_in(list(files), files)):
        raise _bad(
            folder, "there is no `.md` page here", "give `--manual` a folder of pages, or its `mkdocs.yml`"
        )
    navigation = _moved(settings["nav"], files, path) if settings.get("nav") else pages
    title, description = (str(settings.get(key) or "") for key in ("site_name", "site_description"))
    return Manual(title, description, files, navigation if isinstance(navigation, list) else [navigation])


def _settings(path: Path) -> dict[str, Any]:
    help = "give `--manual` a folder of pages, or its `mkdocs.yml`"
    try:
        settings = yaml.load(read_source(path).text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as problem:
        raise _bad(path, f"this is not YAML: {' '.join(str(problem).split())}", help) from None
    if not isinstance(settings, dict):
        raise _bad(path, "this holds no MkDocs settings", help)
    return settings


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as problem:
        raise _bad(
            file, f"cannot read this: {str(problem.strerror).lower()}", "check its permissions"
        ) from None


def _moved(entry: Any, files: Files, settings_file: Path, depth: int = 0) -> Any:
    if isinstance(entry, list) and depth < 20:
        return [_moved(item, files, settings_file, depth + 1) for item in entry]
    if isinstance(entry, dict) and len(entry) == 1 and depth < 20:
        return {str(title): _moved(item, files, settings_file, depth + 1) for title, item in entry.items()}
    if isinstance(entry, str) and (page := f"{FOLDER}/{entry.removeprefix('./')}") in files:
        return page
    if isinstance(entry, str) and entry.startswith(("http://", "https://", "mailto:")):
        return entry
    message = f"`nav` lists `{str(entry)[:80]}`, which is not one of the pages"
    raise _bad(settings_file, message, "write each entry as `- Title: page.md`")


def _pages_in(entry: Any, files: Files) -> list[str]:
    if isinstance(entry, str):
        return [entry] if entry in files and entry.endswith(".md") else []
    items = entry.values() if isinstance(entry, dict) else entry
    return [page for item in items for page in _pages_in(item, files)]


def _bad(path: Path, message: str, help: str) -> RulesError:
    return error(Code.UNREADABLE_FILE, Span(Source(str(path))), message, help)
