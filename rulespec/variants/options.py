"""Every option of a variant, with its type, limits and meaning.

Validation, the JSON Schema and the values that `--vary` tries all come from this one table.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_RING = 400

_Face = Annotated[int, Meta(ge=1, le=60)]
_Progress = Annotated[int, Meta(ge=1, le=MAX_RING)]
_Seat = Annotated[int, Meta(ge=0, le=7)]


def _about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


class Options(Struct, frozen=True, kw_only=True):
    """The defaults switch off every rule beyond the core; presets say the rest."""

    seats: Annotated[int, _about("Start fields on the board.", ge=2, le=8)]
    spacing: Annotated[int, _about("Fields from one start field to the next.", ge=1, le=200)]
    track: (
        Annotated[int, _about("Ring fields that one piece visits; unset, all.", ge=1, le=MAX_RING)]
        | None
    ) = None
    goal: Annotated[int, _about("Goal fields.", ge=1, le=32)]
    goal_kind: Annotated[
        Literal["slots", "finish"],
        _about("slots: one piece a goal field. finish: all pieces gather on the last one."),
    ]
    players: Annotated[int, _about("How many play, at most one a seat.", ge=2, le=8)]
    seating: Annotated[
        tuple[_Seat, ...], _about("Each player's seat; empty, spread evenly.", max_length=8)
    ] = ()
    pieces: Annotated[int, _about("Pieces per player.", ge=1, le=8)]
    start_out: Annotated[int, _about("Pieces that open on the start field.", ge=0, le=8)]
    die: Annotated[tuple[_Face, ...], _about("The die's faces.", min_length=1, max_length=30)]
    enter_on: Annotated[
        tuple[_Face, ...], _about("Faces that bring a piece out of the yard.", max_length=30)
    ]
    again_on: Annotated[
        tuple[_Face, ...], _about("Faces that roll again, even after a pass.", max_length=30)
    ]
    tries: Annotated[int, _about("Rolls that a player gets in order to enter.", ge=1, le=20)]
    tries_when: Annotated[
        Literal["all-in-yard", "off-track", "stuck"], _about("Who gets those tries.")
    ]
    duties: Annotated[
        tuple[str, ...], _about("Kinds of move that must be preferred, in order.", max_length=16)
    ]
    own_landing: Annotated[
        Literal["illegal", "stack", "capture"], _about("Landing on an own piece.")
    ]
    start_blocks: Annotated[bool, _about("A piece on any start field cannot be jumped.")]
    goal_jump: Annotated[bool, _about("Own pieces in the goal can be jumped.")]
    overshoot: Annotated[
        Literal["illegal", "bounce", "clamp"], _about("A roll past the last goal field.")
    ]
    safe_fields: Annotated[
        tuple[_Progress, ...],
        _about("Fields safe for everyone, counted from each start field (1).", max_length=64),
    ] = ()
    own_safe_fields: Annotated[
        tuple[_Progress, ...],
        _about("Progress values on which only that player's pieces are safe.", max_length=64),
    ] = ()
    safe_landing: Annotated[
        Literal["illegal", "share", "yard"], _about("Landing on an opponent who is safe.")
    ] = "share"
    entry_overrides: Annotated[
        Literal["never", "always", "when-full"],
        _about("Whether entering captures in spite of safe fields and pairs."),
    ] = "never"
    two_per_field: Annotated[bool, _about("No field holds more than two pieces.")] = False
    pair_landing: Annotated[
        Literal["capture", "illegal", "yard"], _about("Landing on an opponent's pair.")
    ] = "capture"
    pair_blocks: Annotated[
        Literal["nobody", "opponents", "everyone"], _about("Who cannot pass a pair.")
    ] = "nobody"
    again_after: Annotated[
        tuple[Literal["capture", "finish"], ...],
        _about("Moves that earn another roll.", max_length=2),
    ] = ()
    third_six: Annotated[
        Literal["nothing", "void", "yard"],
        _about("The third face in a row that rolls again: no matter, void, or a piece goes back."),
    ] = "nothing"
    stars: Annotated[
        tuple[_Progress, ...],
        _about("Progress values from which a piece jumps to the next of them.", max_length=64),
    ] = ()
    missed_capture: Annotated[
        bool, _about("A piece that could have captured goes to the yard.")
    ] = False
    backward_capture: Annotated[bool, _about("A piece may walk backwards to capture.")] = False
    capture_bonus: Annotated[int, _about("The bonus move after a capture.", ge=0, le=60)] = 0
    finish_bonus: Annotated[int, _about("The bonus move after finishing.", ge=0, le=60)] = 0
    six_counts_seven: Annotated[bool, _about("A 6 walks 7 once the yard is empty.")] = False


OPTIONS: tuple[str, ...] = Options.__struct_fields__

#: The options that shape positions and rolls. They are never symbolic.
GEOMETRY = (
    *("seats", "spacing", "track", "goal", "goal_kind"),
    *("players", "seating", "pieces", "start_out", "die"),
)

DUTIES = ("clear-start", "leave-start", "enter", "capture", "open-pair")

#: A variant file's tables of names and texts.
TABLES = {
    "waives": "Properties that this game does not promise, each with the reason.",
    "properties": "Claims to check: a name, and an expression that must always be true.",
    "forbid": "House rules: a name, and an expression that is true of the moves it forbids.",
    "prefer": "House duties: a name, and an expression that is true of the moves that meet it.",
}


class Variant(Options, frozen=True, kw_only=True):
    """A whole game: a value for each option, its house rules, and what it promises."""

    name: str = ""
    description: str = ""
    waives: dict[str, str] = {}
    properties: dict[str, str] = {}
    forbid: dict[str, str] = {}
    prefer: dict[str, str] = {}
