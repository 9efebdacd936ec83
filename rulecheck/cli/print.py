"""`rulecheck print`."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulecheck.checking.games import load_one
from rulecheck.cli.exits import Exit, print_json
from rulecheck.cli.flags import GameArgument, JsonFlag, SetFlag, pinned
from rulecheck.cli.terminal import progress_bar
from rulecheck.diagnostics import Code, Source, Span, counted, error, printable
from rulecheck.meaning.game import Game
from rulecheck.publish.assembly.output import PRINT, Changes, require_free, write_files
from rulecheck.publish.printing.orders import Order, Paper, is_installed

if TYPE_CHECKING:
    from rulecheck.publish.printing.kit import Kit


def print_game(
    path: GameArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")],
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The size of the pages.")] = Paper.a4,
    sheets_at: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where you will host the sheets for Tabletop Simulator. The default is their folder.",
        ),
    ] = None,
    settings: SetFlag = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if text does not fit, or a glyph or some art is missing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make the cards, boards, tokens and rulebook as PDF, and the decks for Tabletop Simulator."""
    if sheets_at is not None and not sheets_at.lower().startswith(("http://", "https://")):
        raise typer.BadParameter("`--sheets-at` needs an address that begins with `https://` or `http://`")
    if not is_installed():
        help = 'install rulecheck with its `print` extra: `pip install ".[print]"`'
        raise error(Code.NO_PRINTING, Span(Source(str(path))), "printing needs Typst, Pillow and pypdf", help)
    from rulecheck.publish.printing.kit import SIMULATOR, Kit

    game, pins = load_one(path), pinned(settings)
    require_free(PRINT, out, ["rulebook.pdf"])
    # Tabletop Simulator takes what follows `file:///` as it is, without decoding it.
    folder = sheets_at or "file:///" + (out.resolve() / SIMULATOR).as_posix().lstrip("/")
    order = Order(pins, (paper,), folder.rstrip("/") + "/")
    try:
        with tempfile.TemporaryDirectory(prefix="rulecheck-") as spare, progress_bar() as progress:
            kit = Kit(game, order, Path(spare), progress)
            kit.print()
            changes = write_files(PRINT, out, kit.files)
    except OSError as problem:
        where, message = Span(Source(tempfile.gettempdir())), f"cannot write spare files: {problem.strerror}"
        raise error(Code.UNWRITABLE_FILE, where, message, "make room, or set `TMPDIR`") from None
    except KeyboardInterrupt:
        print("Interrupted: nothing was printed.", file=sys.stderr)
        if as_json:
            print_json({"interrupted": True})
        raise typer.Exit(Exit.INTERRUPTED) from None
    _tell(game, kit, out, changes, as_json)
    if strict and kit.problems:
        raise typer.Exit(Exit.FAILED)


def _tell(game: Game, kit: "Kit", out: Path, changes: Changes, as_json: bool) -> None:
    left = [f"{out / path} is no longer needed, but was edited and is left" for path in changes.kept]
    for note in [*kit.problems, *left]:
        print(printable(f"warning: {note}"), file=sys.stderr)
    if as_json:
        decks = [
            {
                "type": deck.kind,
                "cards": [
                    {"name": card.name, "copies": card.copies, "picture": deck.picture(card.file)}
                    for card in deck.cards
                ],
                "back": deck.picture("back"),
            }
            for deck in kit.decks
        ]
        about = {"interrupted": False, "title": game.title, "file": game.source.path, "out": str(out)}
        made = {"configs": kit.configurations, "files": sorted(kit.files), "pages": kit.pages, "decks": decks}
        print_json(about | made | {"warnings": list(map(vars, kit.problems)), **vars(changes)})
        return
    for part, what in kit.contents.items():
        pages = kit.pages.get(f"{part}.pdf")
        told = f"{out / part}.pdf: {what}, on {counted(pages, 'page')}" if pages else f"{out / part}: {what}"
        print(printable(told))
    warned = f", with {counted(len(kit.problems), 'warning')}" * bool(kit.problems)
    print(printable(f"Printed {game.title}{warned}."))
