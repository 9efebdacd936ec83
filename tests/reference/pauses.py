"""What play asks of a player or of chance when it pauses."""

from typing import NamedTuple

from .values import named, spelled


class Pause(NamedTuple):
    chooser: object
    """None for chance."""
    question: str | None
    entries: tuple
    """Values and labels. For chance, each is as likely as any other, and one may appear several times."""
    choice: object = None
    """The `chooses` statement, if it is one that asks."""
    names: dict | None = None
    """Those in scope at that statement."""

    def options(self):
        """Each different entry with its weight, by its spelling."""
        found = {}
        for entry in self.entries:
            value, weight = found.get(key := spelled(named(entry)), (entry, 0))
            found[key] = (value, 1 if self.chooser else weight + 1)
        return found
