"""The numbers that designers speak of, for the engines to make lemmas of."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from rulespec.engines.features import Features, Quantity, Views
from rulespec.game.names import LETTERS
from rulespec.game.position import PENDING
from rulespec.game.rule import Counter
from rulespec.game.scene import Scene
from rulespec.game.vocabulary import GameScope, parse
from rulespec.terms import Term, as_int

_MOST_COUNTERS = 6  # that are set against the pieces and each other


def features(scene: Scene) -> Features:
    quantities = _quantities(scene, [*_plain(scene), *_sums(scene)])
    details = _quantities(scene, ["turn", *_details(scene, scene.players)])
    sharing = "{} pieces of a player stand together only on progress {}"
    return Features(quantities, [_views(scene), [details]], _pieces_on, sharing)


def _pieces_on(player: int, how_many: str, places: str) -> str:
    return f"{LETTERS[player]} always has {how_many} of its pieces on progress {places}"


def _quantities(scene: Scene, texts: list[str]) -> list[Quantity]:
    """Each is named by its expression. Of those that come to the same, the first stays."""
    found: dict[int, Quantity] = {}
    for text in texts:
        if isinstance(value := as_int(parse(text).value(scene)), Term):
            found.setdefault(id(value), Quantity(text, value))
    return list(found.values())


def _counters(scene: Scene) -> list[Counter]:
    return [c for c in scene.rules.counters.values() if c.highest and c.name not in PENDING]


def _of(counter: Counter, player: object) -> str:
    return f"{counter.name}({player})" if counter.per_player else counter.name


def _plain(scene: Scene) -> Iterator[str]:
    yield from ("turn", "pending")
    for player in scene.players:
        yield from (_of(counter, player) for counter in _counters(scene))
        yield from (f"{name}({player})" for name in ("in_goal", "in_yard", "on_track"))
        yield f"at({player}, {scene.board.last})"


def _sums(scene: Scene) -> Iterator[str]:
    """What one step adds to one part, it may take from another."""
    own = [c for c in _counters(scene) if c.name not in scene.rules.turn_counters][:_MOST_COUNTERS]
    for player in scene.players:
        yield f"progress({player})"
        yield f"sum(x - track for x in places({player}) if x > track)"
        for counter in own:
            yield from _against_pieces(counter, player, max(scene.rules.faces))
        for one, other in combinations(own, 2):
            yield from (f"{_of(one, player)} {sign} {_of(other, player)}" for sign in "+-")
    for name in ("progress", "in_goal", "in_yard", *(c.name for c in own if c.per_player)):
        yield f"sum({name}(p) for p in players)"


def _against_pieces(counter: Counter, player: int, face: int) -> Iterator[str]:
    """A counter may count pieces, fields or moves, upwards until it is full or downwards."""
    value = _of(counter, player)
    pairs = [(f"{name}({player})", value) for name in ("in_goal", "in_yard", "progress")]
    for amount, counted in (*pairs, (f"progress({player})", f"{face} * {value}")):
        yield from (f"{amount} + {counted}", f"{amount} - {counted}")
        yield f"({amount} - {counted} if {value} < {counter.highest} else 0)"


def _views(scene: Scene) -> Views:
    """What each player p sees of itself, the others and the game."""
    others = [f"p + {later}" for later in scene.players[1:]]
    texts = [f"(turn - p) % {len(scene.players)}", *_details(scene, ["p", "turn", *others])]
    return [
        [
            Quantity(text, as_int(parse(text).evaluate(GameScope(scene, {"p": partial(int, p)}))))
            for text in dict.fromkeys(texts)
        ]
        for p in scene.players
    ]


def _details(scene: Scene, players: Sequence[object]) -> Iterator[str]:
    yield "pending"
    for player in players:
        yield from (_of(counter, player) for counter in _counters(scene))
        yield from (f"{name}({player})" for name in ("in_goal", "in_yard", "on_track"))
        yield from (f"front({player})", f"rear({player})", f"progress({player}) % 2")
        yield from (f"at({player}, 1)", f"at({player}, last)")
    yield from ("over", "sum(progress(q) for q in players) % 2")
