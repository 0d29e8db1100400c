"""The options of a check. Each is a flag of the command and a keyword of `run`."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias

Effort: TypeAlias = Literal["quick", "full"]

DEFAULT_TIMEOUT: dict[Effort, float] = {"quick": 120, "full": 1200}
LONGEST_TIMEOUT = 10**6
FIRST_LOOK_SHARE = 0.1  # of the timeout; a statement that takes longer waits for the second pass
UNKNOWN_TO_JUDGES = (
    "narrate",
    "select",
    "strict",
    "strict_argument",
    "timeout",
    "declarations",
    "macros",
    "inline",
    "infer",
    "encoding",
)


@dataclass(frozen=True, kw_only=True)
class Options:
    seed: int = 0
    effort: Effort = "quick"
    select: str = ""  # only the ids that contain this
    strict: bool = False
    timeout: float | None = None  # seconds for each statement
    trace: bool = False  # whether a result that is not proved says what the prover tried
    narrate: bool = False  # whether a proved result gets its readable steps

    # For documents.
    strict_argument: bool = False  # whether a warning counts as a fault
    declarations: str | None = None
    macros: str | None = None
    inline: bool = False
    infer: bool = True  # whether what is not declared is inferred from the text
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.effort not in DEFAULT_TIMEOUT:
            raise ValueError(f"the effort is 'quick' or 'full', not {self.effort!r}")
        if self.seed < 0:
            raise ValueError(f"the seed must be 0 or more, not {self.seed}")
        if self.timeout is not None and not 0 < self.timeout <= LONGEST_TIMEOUT:
            raise ValueError(f"the timeout must be above 0 and at most {LONGEST_TIMEOUT} seconds, not {self.timeout:g}")

    @property
    def seconds(self) -> float:
        return self.timeout or DEFAULT_TIMEOUT[self.effort]

    def of_judges(self) -> list[tuple[str, Any]]:
        """Those that can change what the judges say of a statement, once it is read."""
        return [(name, value) for name, value in self.changed().items() if name not in UNKNOWN_TO_JUDGES]

    def changed(self) -> dict[str, Any]:
        """Those that differ from their defaults: the keywords that repeat the check."""
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        return {name: value for name, (value, default) in values.items() if value != default}
