"""Adds the marks for readers to a random game. They must change nothing in it."""

import re

from .drafts import MAIN


def with_marks(files):
    text = re.sub(r"(?m)^( *state .*|zone (?!.* with ).*)$", r"\1 unlisted", files[MAIN])
    text = re.sub(r"(?m)^(zone .*?)( with .*)$", r"\1 unlisted\2 unlisted", text)
    text = re.sub(r"(?m)^(define \w+(?:\(.*?\))?) =", _reads, text)
    for name, attributes in re.findall(r"(?m)^(?:cards|enum) (\w+)(\(.*?\))?", text):
        text += f'display {name}: title name, body "{_holes(attributes)}", art "art/{{name}}.png"\n'
    return files | {MAIN: text}


def _holes(parameters):
    return " and ".join(f"{{{name}}}" for name in re.findall(r"(\w+)(?:\[\w+\])?:", parameters))


def _reads(heading):
    return f'{heading[1]} reads "{_holes(heading[1]) or "all"} is in order" ='
