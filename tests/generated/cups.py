"""Games with secrets that open with a roll which is put away, or nearly so."""

from .secrets import SecretDrafter

_MARKS = ["seen by owner", "seen by owner", "seen by others", "hidden", ""]
_NEXT_LINES = [
    "add pips to cup[{who}]",
    "add pips under cup[{who}]",
    "slip[{who}] = pips",
    "slip[P1 if pips == 0 else {who}] = pips",
    "add 1 - pips to cup[{who}]",
    "slip[{who}] += pips",
    "pass",
]


class CupDrafter(SecretDrafter):
    def declarations(self):
        pick, lines = self.chance.choice, "\n".join(super().declarations()).split("\n")
        who, rule = pick(["P1", "next(P1)"]), ["rule shake(tray: zone of 0..1):", "    roll pips in 0..1"]
        following = pick([*_NEXT_LINES, "add pips to tray"]).format(who=who)
        rule += [f"    {line}" for line in [following, *pick([[], [], ["reveal pips"]])]]
        rule += [f"    {who} chooses told in [pips]"] * self.odds(0.4)
        lines.insert(lines.index("play:") + 1, f"    shake(cup[{who}])")
        return [
            f"zone cup[Player] of 0..1 ordered holds 1 {pick(_MARKS)}",
            f"state slip[Player]: 0..1 {pick(_MARKS)} = 0",
            *rule,
            *lines,
        ]
