"""The contents of a zone: a tuple of layers from the top down, each a single piece or a `Batch`.

A zone that is not a pile is all one batch, which is why a draw from it is random.
"""

from dataclasses import dataclass

from .values import Fault, in_order, without


@dataclass(frozen=True)
class Batch:
    """Copies that lie in any of their permutations, all equally likely."""

    copies: tuple


def batch(copies):
    return (Batch(in_order(copies)),) if copies else ()


def pieces(layers):
    return in_order(walked(layers))


def walked(layers):
    return [piece for layer in layers for piece in _copies(layer)]


def possible_tops(layers):
    """Each copy of a batch comes first in as many permutations as any other."""
    return _copies(layers[0]) if layers else ()


def places(layers, unknown):
    """From the top down."""
    return tuple(unknown if isinstance(layer, Batch) else layer for layer in layers for _ in _copies(layer))


def top(layers, count):
    found = places(layers, Batch)[:count]
    if Batch in found:
        raise Fault("ambiguous")
    return found


def without_top(layers, piece):
    return _without(layers, 0, piece)


def without_named(layers, piece):
    known = [at for at, layer in enumerate(layers) if layer == piece]
    anywhere = [at for at, layer in enumerate(layers) if piece in _copies(layer)]
    return _without(layers, (known or anywhere)[0], piece)


def laid(layers, arrivals, is_under):
    for layer in arrivals:
        layers = (*layers, layer) if is_under else (layer, *layers)
    return layers


def _copies(layer):
    return layer.copies if isinstance(layer, Batch) else (layer,)


def _without(layers, at, piece):
    return (*layers[:at], *batch(without(_copies(layers[at]), [piece])), *layers[at + 1 :])
