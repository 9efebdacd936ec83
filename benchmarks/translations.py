"""Makes random plays in OpenSpiel, and tells them in the picks of the games in examples/classics.

Nothing here reads a rule file. Moves that bring out a rare rule are favoured, so that a few plays meet all.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import pyspiel

Pick = int | str | list[str]


@dataclass
class Step:
    options: list[Pick]
    pick: Pick
    shows: set[str] = field(default_factory=set)
    """The rare rules that bear on this step."""


def cell(column: int, row: int) -> str:
    return f"{chr(ord('a') + column)}{row + 1}"


def advance(
    state: pyspiel.State,
    chance: random.Random,
    name: Callable[[int], Pick],
    weight: Callable[[int], float] = lambda _: 1,
) -> Step:
    actions = state.legal_actions()
    (action,) = chance.choices(actions, [weight(action) for action in actions])
    step = Step([name(action) for action in actions], name(action))
    state.apply_action(action)
    return step


def connect_four(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    while not state.is_terminal():
        step = advance(state, chance, lambda action: action + 1)
        step.shows |= {"full column"} if len(step.options) < 7 else set()
        yield step


def hex(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    while not state.is_terminal():
        yield advance(state, chance, lambda action: cell(action % 11, action // 11))


def breakthrough(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    def name(action: int) -> Pick:
        # OpenSpiel's first player starts at the top.
        text = state.action_to_string(action)
        return [f"{text[at]}{9 - int(text[at + 1])}" for at in (0, 2)]

    while not state.is_terminal():
        yield advance(state, chance, name)


def othello(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    while not state.is_terminal():
        step = advance(state, chance, lambda action: state.action_to_string(action).replace("pass", "Pass"))
        step.shows |= {"pass"} if step.pick == "Pass" else set()
        if state.is_terminal() and any(state.observation_tensor(0)[:64]):
            step.shows.add("end with empty squares")
        yield step


def go(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    def empty() -> set[int]:
        return {point for point, is_so in enumerate(state.observation_tensor(0)[162:243]) if is_so}

    taken = set[int]()
    while not state.is_terminal():
        before = empty()
        barred = before - set(state.legal_actions())
        step = advance(
            state, chance, lambda action: "Pass" if action == 81 else cell(action % 9, action // 9)
        )
        facts = {
            "ko": len(taken) == 1 and taken <= barred,
            "retaking that is no ko": len(taken) == 1 and not taken <= barred,
            "suicide": bool(barred - taken),
            "capture of a chain": len(empty() - before) > 1,
            "two passes": state.history()[-2:] == [81, 81],
            "limit on turns": len(state.history()) == 162,
            # With half a point of komi, nothing else is a tie.
            "repetition": state.is_terminal() and not any(state.returns()),
        }
        step.shows, taken = {rule for rule, is_so in facts.items() if is_so}, empty() - before
        yield step


KINDS = {"N": "knight", "B": "bishop", "R": "rook", "Q": "queen", "K": "king"}


def chess(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    def name(action: int) -> Pick:
        text, squares = texts[action], pyspiel.chess.action_to_move(action, state.board()).to_lan()
        letter = "K" if text[0] == "O" else text.split("=")[-1][0]
        return [squares[:2], squares[2:4], KINDS.get(letter, "pawn")]

    def shows(action: int) -> set[str]:
        text = texts[action].rstrip("+#")
        facts = {
            "short castling": text == "O-O",
            "long castling": text == "O-O-O",
            "en passant": text[0].islower() and text.endswith("x" + str(state).split()[3]),
            "promotion": "=" in text,
        }
        return {rule for rule, is_so in facts.items() if is_so}

    def weight(action: int) -> float:
        keeps_rights = str(state).split()[2] == "-" or texts[action][0] not in "KR"
        return 30 if rare[action] else 1 if keeps_rights else 0.1

    seen = Counter([tuple(str(state).split()[:4])])
    while not state.is_terminal():
        texts = {action: state.action_to_string(action) for action in state.legal_actions()}
        rare = {action: shows(action) for action in texts}
        step = advance(state, chance, name, weight)
        step.shows = rare[state.history()[-1]]
        *position, quiet, _ = str(state).split()
        seen[tuple(position)] += 1
        if state.is_terminal():
            step.shows.add(
                "mate"
                if any(state.returns())
                else "fifty moves"
                if quiet == "100"
                else "repetition"
                if seen[tuple(position)] == 3
                else "stalemate"
                if set(position[0].lower()) & set("prq")
                else "too few men"
            )
        yield step


def quoridor(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    def name(action: int) -> list[str]:
        # OpenSpiel numbers the rows from the other side, and names a wall by another corner of its block.
        column, row, *wall = state.action_to_string(action)
        if wall:
            return ["wall_across" if wall == ["h"] else "wall_along", f"{column}{9 - int(row)}"]
        return ["walk", f"{column}{10 - int(row)}"]

    def gaps(a: str, b: str) -> list[int]:
        return sorted(abs(ord(one) - ord(other)) for one, other in zip(a, b, strict=True))

    def weight(action: int) -> float:
        kind, square = name(action)
        if kind != "walk":
            return 1 if sum(gaps(square, pawns[1])) > 2 else 10
        return 300 if chases and sum(gaps(square, pawns[1])) < sum(gaps(*pawns)) else 20

    def clashes(kind: str, square: str) -> bool:
        axis = 1 if kind == "wall_across" else 0
        return any(
            at == square or (way == kind and at[axis] == square[axis] and gaps(at, square) == [0, 1])
            for way, at in walls
        )

    pawns, walls, chases = ["e1", "e9"], list[list[str]](), chance.random() < 0.7
    sites = [[kind, cell(x, y)] for kind in ("wall_across", "wall_along") for x in range(8) for y in range(8)]
    while not state.is_terminal():
        step = advance(state, chance, name, weight)
        leaps = [gaps(square, pawns[0]) for kind, square in step.options if kind == "walk"]
        has_walls = len(leaps) < len(step.options)
        facts = {
            "straight jump": [0, 2] in leaps,
            "jump aside": [1, 1] in leaps,
            "wall that shuts in": has_walls and any(not clashes(*s) and s not in step.options for s in sites),
            "no walls left": not has_walls,
            "limit on turns": len(state.history()) == 324,
        }
        step.shows = {rule for rule, is_so in facts.items() if is_so}
        if step.pick[0] == "walk":
            pawns[0] = step.pick[1]
        else:
            walls.append(step.pick)
        pawns.reverse()
        yield step


SUITS = ["clubs", "diamonds", "hearts", "spades"]
RANKS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
WAYS = ["keep", "to_the_left", "across", "to_the_right"]


def hearts(state: pyspiel.State, chance: random.Random) -> Iterator[Step]:
    def name(action: int) -> str:
        return f"{RANKS[action // 4]}_of_{SUITS[action % 4]}"

    def in_order(cards: list[str]) -> list[str]:
        return sorted(cards, key=lambda card: (card.split("_")[2], RANKS.index(card.split("_")[0])))

    way = advance(state, chance, WAYS.__getitem__)
    way.shows = {way.pick}
    yield way
    # OpenSpiel deals round the table, and passes one card at a time.
    dealt = [advance(state, chance, name).pick for _ in range(52)]
    deck = [card for seat in range(4) for card in dealt[seat::4]]
    yield from (Step(deck[at:], card) for at, card in enumerate(deck))
    for _ in range(0 if way.pick == "keep" else 4):
        steps = [advance(state, chance, name) for _ in range(3)]
        threes = [list(three) for three in combinations(in_order(steps[0].options), 3)]
        yield Step(threes, in_order([step.pick for step in steps]))
    for played in range(52):
        step = advance(state, chance, name)
        suits = {card.split("_")[2] for card in step.options}
        facts = {
            "void in the first trick": played < 4 and "clubs" not in suits,
            "lead of hearts": played % 4 == 0 and "hearts" in suits,
            "shooting the moon": state.is_terminal() and sum(state.returns()) == 26,
        }
        step.shows = {rule for rule, is_so in facts.items() if is_so}
        yield step


PLAYS = {
    play.__name__: play for play in (breakthrough, chess, connect_four, go, hearts, hex, othello, quoridor)
}
