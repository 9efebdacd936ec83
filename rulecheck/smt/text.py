"""Writes terms as SMT-LIB. Only numbers and made-up names reach the text; a designer's words never do."""

from collections.abc import Callable, Hashable, Iterable
from itertools import filterfalse

from rulecheck.smt.terms import LOOSE, Term, walk


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


class Writer:
    """Names each term once, so that the text grows with the number of different terms."""

    def __init__(self, leaves_free: Callable[[Term], bool] | None = None, prefix: str = "") -> None:
        self._leaves_free, self._prefix = leaves_free, prefix
        self._names: dict[Term, str] = {}
        self._tables: dict[Hashable, str] = {}

    def __len__(self) -> int:
        return len(self._names)

    def define(self, roots: Iterable[Term]) -> list[str]:
        """Declarations for whatever has not been written yet."""
        lines: list[str] = []

        def is_named(term: Term) -> bool:
            if term.op == "const" or term in self._names:
                return True
            if self._leaves_free and self._leaves_free(term):
                self._names[term] = f"{self._prefix}t{len(self._names)}"
                lines.append(f"(declare-const {self._names[term]} Bool)")
            return term in self._names

        for term in walk(filterfalse(self._names.__contains__, roots), is_named):
            sort = "Bool" if term.is_truth else "Int"
            name = f"{self._prefix}t{len(self._names)}"
            if term.op == "unknown" and not term.args:
                lines.append(f"(declare-const {name} {sort})")
            else:
                if term.op == "unknown" and (key := (term.data, term.low, term.high)) not in self._tables:
                    self._tables[key] = f"{self._prefix}f{len(self._tables)}"
                    lines.append(f"(declare-fun {self._tables[key]} ({' Int' * len(term.args)}) {sort})")
                lines.append(f"(define-fun {name} () {sort} {self._body(term)})")
            self._names[term] = name
        return lines

    def truth(self, term: Term) -> str:
        return ("true" if term.low else "false") if term.is_const else self._names[term]

    def number(self, term: Term) -> str:
        if term.is_const:
            return _number(term.low)
        return f"(ite {self._names[term]} 1 0)" if term.is_truth else self._names[term]

    def bounds(self, term: Term) -> str:
        """That an unknown is in its range."""
        if term.is_truth:
            return ""
        return f"(<= {_number(term.low)} {self._names[term]} {_number(term.high)})"

    def _body(self, term: Term) -> str:
        op, args = term.op, term.args
        if op in ("and", "not"):
            return f"({op} {' '.join(map(self.truth, args))})"
        if op == "ite":
            return f"(ite {self.truth(args[0])} {self.number(args[1])} {self.number(args[2])})"
        if op == "sum":
            offset, weights = term.data
            parts = [
                self.number(arg) if weight == 1 else f"(* {_number(weight)} {self.number(arg)})"
                for weight, arg in zip(weights, args, strict=True)
            ]
            parts += [_number(offset)] if offset else []
            return f"(+ {' '.join(parts)})" if len(parts) > 1 else parts[0]
        if op == "eq" and term.data == 0 and args[0].op == "sum" and args[0].data == (0, (1, -1)):
            # A plain equation lets the solver see at once that two entries of a table are the same.
            return f"(= {' '.join(map(self.number, args[0].args))})"
        if op == "le" and args[0].op == "unknown" and args[0].args and term.data == args[0].low:
            # That a slot is empty, which as an equation passes between equal slots with no arithmetic.
            op = "eq"
        if op in ("le", "eq"):
            return f"({'<=' if op == 'le' else '='} {self.number(args[0])} {_number(term.data)})"
        if op == "forall":
            return self._quantified(args[:-1], args[-1])
        head = self._tables[term.data, term.low, term.high] if op == "unknown" else op
        return f"({head} {' '.join(map(self.number, args))})"

    def _quantified(self, variables: tuple[Term, ...], body: Term) -> str:
        # The names of the variables and of the terms over them are bound again, which hides the outer ones.
        inner = [t for t in walk([body], lambda t: not t.marks & LOOSE) if t.op != "unknown"]
        lets = "".join(f"(let (({self._names[term]} {self._body(term)})) " for term in inner)
        ranges = " ".join(f"(<= {v.low} {self._names[v]} {v.high})" for v in variables)
        sorts = " ".join(f"({self._names[variable]} Int)" for variable in variables)
        return f"(forall ({sorts}) (=> (and true {ranges}) {lets}{self.truth(body)}{')' * len(inner)}))"
