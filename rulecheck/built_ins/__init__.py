"""The language's functions. Each module here adds those in its `BUILT_INS`."""

from importlib import import_module
from pkgutil import iter_modules

from rulecheck.built_ins.record import BuiltIn

FUNCTIONS: dict[str, BuiltIn] = {
    function.name: function
    for module in iter_modules(__path__)
    for function in getattr(import_module(f"{__name__}.{module.name}"), "BUILT_INS", ())
}
