"""Copies the cards' pictures to the site, from the game's folder and nowhere else."""

from base64 import b64encode
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

from rulecheck.meaning.game import Game
from rulecheck.publish.text.markup import Files
from rulecheck.syntax.files import is_within, path_in

# A drawing can hold a script, which would run on the site's own host if the file were opened by itself.
_AS_FILES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_MOST_BYTES, _MOST_INLINE = 20_000_000, 200_000


class Pictures:
    def __init__(self, game: Game) -> None:
        self._folder = Path(game.source.path).parent
        self.files: Files = {}
        self.address = cache(self._address)

    def _address(self, name: str) -> str | None:
        """From a page of the game. A card whose picture cannot be used goes without."""
        path = path_in(self._folder, name)
        suffix = path.suffix.lower()
        most = _MOST_BYTES if suffix in _AS_FILES else _MOST_INLINE if suffix == ".svg" else -1
        try:
            if not (is_within(path, self._folder) and path.is_file() and path.stat().st_size <= most):
                return None
            content = path.read_bytes()
        except (OSError, ValueError):
            return None
        if suffix not in _AS_FILES:
            return f"data:image/svg+xml;base64,{b64encode(content).decode()}"
        address = f"table/art/{sha256(content).hexdigest()[:16]}{suffix}"
        self.files[address] = content
        return address


@lru_cache(maxsize=8)
def pictures_of(game: Game) -> Pictures:
    """All of a game's configurations share them."""
    return Pictures(game)
