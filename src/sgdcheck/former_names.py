"""Modules that an earlier manual or notebook imported, and that have moved since. The old paths still import."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "kernel.laws": "kernel.normal_form.laws",
    "numerics.enumeration": "numerics.exact.judge",
    "numerics.evaluator": "numerics.exact.values",
    "numerics.generation": "numerics.exact.building.instances",
    "numerics.instance": "numerics.exact.instance",
    "numerics.laws": "numerics.exact.laws",
    "reports.figures": "reports.course.figures",
    "runner": "engine.runner",
}


class FormerNames(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        return ModuleSpec(name, self) if package == "sgdcheck" and module in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever stands in sys.modules afterwards, so both paths lead to one module object.
        sys.modules[module.__name__] = import_module(f"sgdcheck.{MOVED[module.__name__.partition('.')[2]]}")
