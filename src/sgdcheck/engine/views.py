"""How results show themselves at a prompt or in a notebook. Plain data knows no printer: a front end gives these."""

from collections.abc import Callable
from typing import Any

VIEWS: dict[str, Callable[[Any], str]] = {}
