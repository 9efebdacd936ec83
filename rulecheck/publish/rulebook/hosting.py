"""Tells a rule at the step that runs it, so that a reader need not look it up or read it twice."""

import re
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from rulecheck.publish.rulebook.entries import Entry
from rulecheck.publish.rulebook.instructions import Instruction, all_of


def host(entries: Iterable[Entry], steps: list[Instruction], outer: list[Instruction]) -> Iterator[Entry]:
    """Changes those `steps` that take a rule in, and gives those rules.

    One that needs its own steps is taken in only by one of the `outer` steps, which belong to no rule.
    """
    everywhere = list(all_of(steps))
    for entry in entries:
        hosts = [step for step in everywhere if step.runs == entry.anchor]
        if not hosts or not (len(hosts) == 1 or all(s.is_whole and s.repeats_gist for s in hosts)):
            continue
        step = hosts[0]
        is_bare = step.html.striptags() == f"{entry.title}." and any(step is other for other in outer)
        if not step.is_whole and not is_bare:
            continue
        link = f'<a href="#{entry.anchor}">(.*?)</a>'
        html = Markup(re.sub(link, rf'<strong id="{entry.anchor}">\1</strong>', str(step.html), count=1))
        html += " " + (step.gist if step.is_whole else entry.prose)
        step.html, step.gist = html + Markup(" <em>(Assumed.)</em>") * entry.is_assumed, Markup()
        step.inner, step.rulings = step.inner or entry.steps, entry.rulings
        yield entry
