"""The named functions, one record each. A record in any module of this folder is registered by being defined."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from sgdcheck.language.primitives.record import REGISTRY, Call, Lambda, Primitive

__all__ = ["Call", "Lambda", "Primitive", "all_primitives", "primitive_named"]


@cache
def _load_records() -> None:
    """On first use and not on import, so that a record may be written with any part of the language."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")


def all_primitives() -> list[Primitive]:
    _load_records()
    return [REGISTRY[name] for name in sorted(REGISTRY)]


def primitive_named(name: str) -> Primitive:
    _load_records()
    return REGISTRY[name]
