"""Where the commands print, and how they show progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from rulecheck.diagnostics import RulesError, printable
from rulecheck.report.printing import say


def console(stderr: bool = False) -> Console:
    make = partial(Console, stderr=stderr, highlight=False, markup=False, emoji=False)
    made = make()
    return made if made.is_terminal else make(width=110)


@contextmanager
def saving_traces(folder: Path) -> Iterator[None]:
    """A folder that cannot be written to must not cost the report."""
    try:
        yield
    except RulesError as problem:
        message = f"Traces were not saved in {folder}: {problem.diagnostics[0].message}."
        say(console(stderr=True), message, "yellow")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Takes a stage's name, how much of it is done and how much there is. It shows only on a terminal."""
    errors = console(stderr=True)
    # Rich 13 ends even a disabled bar with an empty line.
    errors.quiet = not errors.is_terminal
    title = TextColumn("{task.description}", markup=False)
    # Workers are forked, which is unsafe beside Rich's refreshing thread.
    with Progress(
        *(title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()),
        console=errors,
        transient=True,
        auto_refresh=False,
        disable=not errors.is_terminal,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=printable(stage), completed=done, total=total, refresh=True
        )
