"""What holds the games' pages together: their folders, the front page, the assets and `mkdocs.yml`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files as package_files
from importlib.resources.abc import Traversable
from urllib.parse import quote

import yaml
from markupsafe import Markup

from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import printable
from rulecheck.meaning.game import Game
from rulecheck.publish.assembly.manual import FOLDER, Manual, Navigation
from rulecheck.publish.reports.verdicts import tally
from rulecheck.publish.text.markup import Files, fill
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n

PAGES = {
    "index": "Rulebook",
    "examples": "Examples",
    "reference": "Reference",
    "rulings": "Rulings",
    "proofs": "Proofs",
    "balance": "Balance",
    "play": "Play",
}
_OPTIONAL_PAGES = {"print": "Print"}
_ASSETS = "assets/rulecheck"
# The site's own folders, and names that MkDocs leaves out or Windows keeps for devices.
_TAKEN = re.compile(rf"assets|search|templates|{FOLDER}|con|prn|aux|nul|(com|lpt)\d")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Edition:
    """One game, ready for the site."""

    game: Game
    folder: str
    report: GameReport
    files: Files

    @property
    def title(self) -> str:
        return " ".join(printable(self.game.title).split()) or self.folder

    @property
    def pages(self) -> dict[str, str]:
        return PAGES | {page: name for page, name in _OPTIONAL_PAGES.items() if f"{page}.md" in self.files}

    @property
    def opening(self) -> Markup:
        return prose_html(self.game, self.game.all(n.Title)[0].prose)

    @property
    def is_unofficial(self) -> bool:
        return any(declaration.assumed for declaration in self.game.declarations)


def folders_for(games: Sequence[Game]) -> list[str]:
    """Names that are safe in a path and an address, and differ even where case is ignored."""
    names: list[str] = []
    for game in games:
        letters = re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", game.title.casefold()))
        stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST_NAME].strip("-") or "game"
        stem += "-game" * bool(_TAKEN.fullmatch(stem))
        choices = (stem, *(f"{stem}-{number}" for number in range(2, len(games) + 2)))
        names.append(next(name for name in choices if name not in names))
    return names


def sources(editions: Sequence[Edition], title: str | None, manual: Manual | None) -> Files:
    """`mkdocs.yml` and the `docs` folder."""
    title = (title or "").strip() or (manual.title if manual else "")
    title = title or (editions[0].title if len(editions) == 1 else "Rulebooks")
    assets = dict(_contents(package_files("rulecheck.publish") / "static", _ASSETS))
    docs: Files = {
        "index.md": _front_page(editions, title, manual),
        **assets,
        **(manual.files if manual else {}),
    }
    navigation: Navigation = [{"Games": "index.md"}]
    for edition in editions:
        docs |= {f"{edition.folder}/{path}": content for path, content in edition.files.items()}
        pages = {f"{edition.folder}/{page}.md": name for page, name in edition.pages.items()}
        docs |= {path: _titled(str(docs[path]), f"{edition.title}: {name}") for path, name in pages.items()}
        is_namesake = sum(other.title == edition.title for other in editions) > 1
        section = f"{edition.title} ({edition.folder})" if is_namesake else edition.title
        navigation.append({_escaped(section): [{name: path} for path, name in pages.items()]})
    loaded = [path for path in assets if path.rpartition("/")[0] == _ASSETS]
    settings = {
        "site_name": _escaped(title),
        **({"site_description": _escaped(manual.description)} if manual and manual.description else {}),
        **yaml.safe_load((package_files("rulecheck.publish") / "theme.yml").read_text("utf-8")),
        "extra_css": [path for path in loaded if path.endswith(".css")],
        "extra_javascript": [path for path in loaded if path.endswith(".js")],
        "nav": navigation + ([{"Manual": manual.navigation}] if manual else []),
    }
    settings["markdown_extensions"] = [
        {name: given} if given else name for name, given in settings["markdown_extensions"].items()
    ]
    heading = "# Written by `rulecheck publish`, which will not replace this file if you edit it.\n"
    return {"mkdocs.yml": heading + _yaml(settings)} | {f"docs/{path}": docs[path] for path in docs}


def _front_page(editions: Sequence[Edition], title: str, manual: Manual | None) -> str:
    page = fill(
        "front.md",
        title=title,
        description=manual.description if manual else "",
        manual=Markup(quote(manual.first_page)) if manual else "",
        games=[(edition, tally(edition.report)) for edition in editions],
    )
    return str(page)


def _titled(page: str, title: str) -> str:
    """Gives the browser's tab the game's name, keeping any front matter that the page has."""
    found = re.match(r"---\n(.*?\n)---\n", page, re.DOTALL)
    matter = (yaml.safe_load(found[1]) if found else {}) | {"title": _escaped(title)}
    return f"---\n{_yaml(matter)}---\n\n{page[found.end() if found else 0 :].lstrip()}"


def _escaped(title: str) -> str:
    """The theme puts titles into its HTML as they are."""
    return re.sub(r'[&<>"]', lambda found: f"&#{ord(found[0])};", printable(" ".join(title.split())))


def _yaml(settings: object) -> str:
    return str(yaml.safe_dump(settings, allow_unicode=True, sort_keys=False, width=10**6))


def _contents(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _contents(entry, f"{path}/{entry.name}")
        else:
            yield f"{path}/{entry.name}", entry.read_bytes()
