"""Printing simulations, one beside the other."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import click

from rulespec.cli import output
from rulespec.cli.output import heading, plain, plural, say, say_typed, styled, table
from rulespec.game.names import LETTERS, side_name
from rulespec.players.comparing import Survey, Versus
from rulespec.players.estimates import Estimate, Share
from rulespec.players.simulation import Simulation
from rulespec.variants.naming import full_name

_BINS = 14
_BAR = 28

#: Two numbers that sort a figure into its place, and its name.
Label = tuple[int, int, str]
_ROLLS, _TURNS = (0, 2, "rolls a game"), (0, 3, "turns a player")
_CHOICES, _CAPTURES = (0, 4, "choices a player"), (0, 5, "captures a game")


def show_simulation(run: Simulation) -> None:
    say_typed(full_name(run.setup.variant), bold=True)
    _show_setup(run)
    _show_columns([run], [], [dict(_figures(run))])


def show_versus(versus: Versus) -> None:
    runs, titles = [versus.first, versus.second], ["first", "second"]
    for title, run in zip(titles, runs, strict=True):
        say_typed(f"{title + ':':8}{full_name(run.setup.variant)}", bold=True)
    _show_setup(versus.first)
    columns = [*(dict(_figures(run)) for run in runs), dict(_differences(versus))]
    _show_columns(runs, [*titles, "difference"], columns)


def _show_setup(run: Simulation) -> None:
    names = [entry.name for entry in run.setup.lineup]
    seats = ", ".join(f"{LETTERS[player]} {name}" for player, name in enumerate(names))
    if len(set(names)) == 1:
        say(f"All play {names[0]}.")
    else:
        say(f"They play: {seats}{', with the seats in rotation' * run.setup.rotate}.")
    click.echo()


def _show_columns(
    runs: Sequence[Simulation], titles: Sequence[str], columns: Sequence[dict[Label, str]]
) -> None:
    labels = sorted({label for column in columns for label in column})
    rows = [[plain(label[-1]), *(column.get(label, "") for column in columns)] for label in labels]
    head = ["", *(styled(title, bold=True) for title in titles)]
    rows = [head, *rows] if titles else rows
    width = sum(
        max(len(click.unstyle(cell)) for cell in cells) + 2 for cells in zip(*rows, strict=True)
    )
    table(rows if width - 2 <= output.columns() else chain(*map(_stacked, rows)), 0)
    click.echo()
    say("Wins are shares of the finished games, with 95% confidence intervals.", dim=True)
    if any(run.finished for run in runs):
        heading("Rolls a game")
        table(_histogram(runs))


def _stacked(row: Sequence[str]) -> Iterator[Sequence[str]]:
    """The row in several, with what stands in brackets below each figure."""
    label, *cells = row
    parts = [re.split(r" \(|\), ", cell.removesuffix(")").strip()) for cell in cells]
    return zip_longest([label], *parts, fillvalue="")


def show_survey(survey: Survey) -> None:
    """One row for each variant."""
    family, rows = survey.family, [dict(_figures(run, True)) for run in survey.runs.values()]
    labels = sorted({label for row in rows for label in row})[1:]
    titles = [*(axis.name for axis in family.axes), *(label[-1] for label in labels)]
    cells = [
        [*map(plain, family.labels(point).values()), *(row.get(label, "") for label in labels)]
        for point, row in zip(survey.runs, rows, strict=True)
    ]
    say_typed(full_name(family.base), bold=True)
    click.echo()
    table([[styled(plain(title), bold=True) for title in titles], *cells], 0)
    click.echo()
    games = plural(next(iter(survey.runs.values())).games, "game")
    say(f"Each row is {games}. ± reaches to the ends of a 95% confidence interval.", dim=True)
    if family.impossible:
        cause = next(iter(family.impossible.values()))
        say(f"Left out: {plural(len(family.impossible), 'combination')}; the first is an {cause}")


def _figures(run: Simulation, brief: bool = False) -> Iterator[tuple[Label, str]]:
    """`brief` ones fit in a row."""
    written = _briefly if brief else _in_full
    yield (0, 0, "games"), f"{run.games:,}"
    if run.cut_off:
        yield (0, 1, "cut off"), f"{run.cut_off:,}, at {run.setup.max_rolls:,} rolls"
    yield _TURNS, f"{run.turns.value:.1f}"
    yield _CHOICES, f"{run.choices.value:.1f}"
    yield _CAPTURES, f"{run.mean_captures.value:.2f}"
    for number, (text, (per_game, share)) in enumerate(run.tallies.items()):
        mean_label, share_label = _tally_labels(number, text)
        yield mean_label, written(per_game.estimate(), ".3f")
        yield share_label, written(share.estimate(), ".2%")
    if not run.finished:
        return
    spread = "{mean:.1f} (sd {sd:.1f}, {min} to {max})".format(**run.length())
    yield _ROLLS, _briefly(run.mean_length.estimate(), ".1f") if brief else spread
    for number, (side, wins) in enumerate(zip(run.sides, run.by_side, strict=True)):
        yield _wins_label(number, side), written(_estimate(wins), ".2%")
        if run.setup.variant.play_on and not brief:
            shares = (f"{games / run.finished:.1%}" for games in run.places[side[0]])
            yield (3, number, f"{side_name(side)}, by place"), " ".join(shares)
    lineup = [entry.name for entry in run.setup.lineup]
    for rank, (name, wins) in enumerate(run.by_strategy.items() if len(set(lineup)) > 1 else ()):
        seats = f", {lineup.count(name)} seats together" * (lineup.count(name) > 1 and not brief)
        yield (2, rank, f"{name} wins"), written(_estimate(wins), ".2%") + seats


def _differences(versus: Versus) -> Iterator[tuple[Label, str]]:
    yield _TURNS, _in_full(versus.turns, "+.2f")
    yield _CHOICES, _in_full(versus.choices, "+.2f")
    yield _CAPTURES, _in_full(versus.captures, "+.2f")
    if versus.length:
        yield _ROLLS, _in_full(versus.length, "+.1f")
    for number, side in enumerate(versus.first.sides if versus.wins else ()):
        yield _wins_label(number, side), _in_full(versus.wins[side[0]], "+.2%")
    for number, (text, (per_game, share)) in enumerate(versus.tallies.items()):
        mean_label, share_label = _tally_labels(number, text)
        yield mean_label, _in_full(per_game, "+.3f")
        yield share_label, _in_full(share, "+.2%")


def _wins_label(number: int, side: Sequence[int]) -> Label:
    return 1, number, f"{side_name(side)} {'win' if side[1:] else 'wins'}"


def _tally_labels(number: int, text: str) -> tuple[Label, Label]:
    text = " ".join(text.split())
    return (4, 2 * number, f"{text}, a game"), (4, 2 * number + 1, f"{text}, at all")


def _estimate(share: Share) -> Estimate:
    return Estimate(share.wins / share.games, share.interval)


def _in_full(estimate: Estimate, form: str) -> str:
    value, interval = estimate
    text = f"{value:{form}}".rjust(6 if form.endswith("%") else 0)
    return f"{text} ({interval[0]:{form}} to {interval[1]:{form}})" if interval else text


def _briefly(estimate: Estimate, form: str) -> str:
    value, interval = estimate
    margin = f" ±{max(value - interval[0], interval[1] - value):{form}}" if interval else ""
    return f"{value:{form}}{margin}"


def _histogram(runs: Sequence[Simulation]) -> Iterator[list[str]]:
    """Equal bins from the shortest game on. The last also holds the longest thousandth."""
    finished = [run for run in runs if run.finished]
    low = min(int(run.length()["min"]) for run in finished)
    high = max(int((run.lengths.cumsum() < 0.999 * run.finished).sum()) for run in finished)
    width = (high - low) // _BINS + 1
    starts = range(low, high + 1, width)
    ends = [*starts[1:], None]
    shares = [
        [run.lengths[a:b].sum() / max(run.finished, 1) for a, b in zip(starts, ends, strict=True)]
        for run in runs
    ]
    tallest = max(map(max, shares))
    for start, end, *row in zip(starts, ends, *shares, strict=True):
        label = f"{start:>5} to {end - 1}" if end else f"{start:>5} or more"
        yield [label, *(f"{share:6.1%} {'█' * round(_BAR * share / tallest)}" for share in row)]
