"""A variant as plain data: a value for each option, its house rules, and what it promises."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn


class RuleTable(NamedTuple):
    about: str
    most: int
    #: Whether its rules move a piece, and so have a `to`.
    moves: bool = False


#: The tables of house rules, in the order of a step.
RULE_TABLES = {
    "offer": RuleTable("Further moves, straight to a place.", 8, moves=True),
    "jump": RuleTable("Where a piece goes on to after it has landed.", 32, moves=True),
    "forbid": RuleTable("Moves that are illegal.", 1000),
    "prefer": RuleTable("Duties: moves that must be preferred.", 1000),
    "send": RuleTable("Where a step puts pieces other than the one that moved.", 32, moves=True),
    "again": RuleTable("Steps after which the mover rolls again.", 32),
    "hand_over": RuleTable("Steps after which the next player rolls, come what may.", 32),
}
#: The tables of names and texts.
TEXT_TABLES = {
    "waives": "Properties that this game does not promise, each with the reason.",
    "properties": "Claims to check: a name, and an expression that must always be true.",
}
TABLES = (*TEXT_TABLES, *RULE_TABLES, "counters")
#: The house rules that are single keys.
HOUSE_KEYS = {
    "win": "An expression on a position and p that says whether p has won.",
    "opening": "The position that games start from.",
}
MAX_COUNTERS = 16
MAX_COUNT = 10_000


class Entry(NamedTuple):
    """A house rule as it is written."""

    table: str
    name: str
    when: str
    to: str = ""
    says: str = ""
    #: For an offer, how many pieces it moves.
    pieces: str = ""

    @property
    def key(self) -> str:
        return f"{self.table}.{self.name}"


class Basis(NamedTuple):
    """What a variant was made from."""

    #: The preset or the file, as it was named.
    source: str
    bundles: tuple[str, ...]
    #: What the source holds.
    values: dict[str, Any]


class Variant:
    """Each option, table and house key is an attribute, beside `name` and `description`.

    `sources` says in which file each house rule was written, for messages. `basis` is for its
    full name. Neither has a part in what the variant is.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        empty = {"name": "", "description": "", "basis": None, **dict.fromkeys(HOUSE_KEYS)}
        vars(self).update({**empty, **{table: {} for table in (*TABLES, "sources")}, **values})

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...

    def __setattr__(self, key: str, value: Any) -> NoReturn:
        raise AttributeError(f"a variant cannot be changed; use load_variant(variant, {key}=...)")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and self._values() == other._values()

    def __repr__(self) -> str:
        return f"Variant({', '.join(f'{key}={value!r}' for key, value in self._values().items())})"

    def _values(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("sources", "basis")}

    def located(self, table: str, name: str = "", part: str = "") -> str:
        """Where an entry of a table, or a house key, is written, to begin a message with."""
        file = self.sources.get(f"{table}.{name}" if name else table)
        place = f"{f'`{part}` of ' if part else ''}{name} in [{table}]" if name else table
        return f"{file}: {place}" if file else place

    def entries(self, *tables: str) -> Iterator[Entry]:
        """The house rules of these tables, or of all."""
        for table in tables or RULE_TABLES:
            for name, entry in getattr(self, table).items():
                yield Entry(table, name, **({"when": entry} if isinstance(entry, str) else entry))
