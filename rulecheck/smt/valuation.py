"""Reads any term in a model that gives only the unknowns."""

from rulecheck.smt.terms import Term, walk


class Valuation(dict[Term, int]):
    def has(self, term: Term) -> bool:
        """Whether it gives every unknown that the term reads."""
        return not any(part.op == "unknown" for part in walk([term], self.__contains__))

    def __missing__(self, term: Term) -> int:
        self[term] = value = int(self._value(term))
        return value

    def _value(self, term: Term) -> int:
        args = term.args
        match term.op:
            case "and":
                return all(self[arg] for arg in args)
            case "not":
                return not self[args[0]]
            case "le":
                return bool(self[args[0]] <= term.data)
            case "eq":
                return bool(self[args[0]] == term.data)
            case "sum":
                return int(
                    term.data[0] + sum(w * self[arg] for w, arg in zip(term.data[1], args, strict=True))
                )
            case "ite":
                return self[args[1 if self[args[0]] else 2]]
            case "*":
                return self[args[0]] * self[args[1]]
            case "div":
                return self[args[0]] // self[args[1]]
            case "mod":
                return self[args[0]] % self[args[1]]
        assert term.is_const, "an unknown is missing from the model"
        return term.low
