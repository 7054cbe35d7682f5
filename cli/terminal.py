"""`play`: the loop that draws the board and asks for moves."""

import shlex
import sys
import time
from collections.abc import Sequence
from itertools import count
from os.path import exists
from textwrap import wrap

import click

from rulespec.cli.odds import basis, chance_text
from rulespec.cli.output import HOLDS, UNDECIDED, columns, draw, say, side_by_side
from rulespec.drawing.answers import refusal_lines
from rulespec.drawing.grid import board_lines, legend, marks
from rulespec.drawing.text import (
    LETTERS,
    Line,
    action,
    got_text,
    step_text,
)
from rulespec.game.explain import Answer, answer_at
from rulespec.game.notation import counter_texts
from rulespec.game.play import Played
from rulespec.players.table import Table
from rulespec.support.errors import InputError

_RECENT = 6
_STALL = 2000  # steps in a row without a question or a move, after which the game is stuck


class _Quit(Exception):
    pass


def roll_off_lines(table: Table) -> list[Line]:
    rounds = [
        ", ".join(f"{LETTERS[p]} {face}" for p, face in sorted(r.items()))
        for r in table.opening_rolls
    ]
    first = LETTERS[table.game.start.turn]
    return [[(f"Roll-off: {'; then '.join(rounds) or 'none'}. {first} begins.", None)]]


class Terminal:
    def __init__(self, table: Table, path: str | None, pause: float, news: list[Line]) -> None:
        self.table, self.path, self.news = table, path, news
        self.is_screen = sys.stdout.isatty()
        self.pause = pause if self.is_screen else 0

    def run(self) -> int:
        try:
            self._autosave()
            while not self.table.is_over and not self._is_stuck():
                self._step()
                self._autosave()
        except (_Quit, EOFError):
            self._save()
            return HOLDS
        except BaseException as error:
            if not isinstance(error, InputError):  # that one says that saving fails
                self._save()
            raise
        self._draw()
        if self.table.winner is None:
            say(f"Nobody has moved in {_STALL:,} rolls, so the game is stuck.", bold=True)
            return UNDECIDED
        table, winners = self.table, self.table.rules.board.side_of(self.table.winner)
        verb = "win" if winners[1:] else "wins"
        say(f"{self._named(winners)} {verb}, after {len(table.game.steps)} rolls.", bold=True)
        if table.rules.variant.play_on:
            places = (f"{n}. {self._named(side)}" for n, side in enumerate(table.game.ranking, 1))
            say(f"Places: {', '.join(places)}.")
        return HOLDS

    def _named(self, side: Sequence[int]) -> str:
        return " and ".join(f"{LETTERS[player]} ({self.table.seats[player]})" for player in side)

    def _is_stuck(self) -> bool:
        steps = self.table.game.steps
        return len(steps) >= _STALL and all(step.ply.origin is None for step in steps[-_STALL:])

    def _step(self) -> None:
        table = self.table
        reasons: list[Line] = []
        if table.is_humans_turn:
            answer = answer_at(table.rules, table.game.position, table.roll)
            if len(answer.moves) > 1:
                played = self._choice(answer)
            else:
                played, reasons = answer.moves[0], refusal_lines(answer, but="entry-roll")
        else:
            played = table.computers_move()
        if played:
            self.news.append([(step_text(played), played.before.turn)])
            self.news += [[("  ", None), *line] for line in reasons]
            table.play(played)
            if self.pause and played.ply.origin is not None:
                self._draw()
                time.sleep(self.pause)

    def _choice(self, answer: Answer) -> Played | None:
        """The person's move, or None after an undo."""
        self._draw(answer)
        got = got_text(answer.rules, answer.position, answer.roll).replace("rolls", "has rolled")
        say(f"{LETTERS[answer.position.turn]} {got}.", bold=True)
        draw(([(f"{n}) {action(move)}", None)] for n, move in enumerate(answer.moves, 1)), 2)
        draw(refusal_lines(answer), 2)
        numbered = {str(n): move for n, move in enumerate(answer.moves, 1)}
        prompt = (
            f"Your move ({'/'.join(numbered)}), h for a hint, u to undo, s to save, q to quit: "
        )
        while (typed := input(prompt).strip().lower()) not in numbered:
            if typed in ("q", "quit"):
                raise _Quit
            if typed in ("s", "save"):
                self._save()
            elif typed in ("h", "hint"):
                self._hint(answer)
            elif typed in ("u", "undo"):
                if self.table.undo():
                    self.news.append(
                        [("Undone: back at your last choice, with the same dice.", None)]
                    )
                    return None
                say("There is no choice of yours to undo.")
            else:
                say("Type the number before one of the moves.")
        return numbered[typed]

    def _hint(self, answer: Answer) -> None:
        advice = self.table.hint()
        for one in advice.moves:
            number = answer.moves.index(one.move) + 1
            say(f"{number}) {chance_text(advice, one)}: {action(one.move)}", 2, 3)
        say(basis(advice), 2, dim=True)

    def _draw(self, answer: Answer | None = None) -> None:
        table, rules = self.table, self.table.rules
        if answer:
            marked = [
                key for move in answer.moves for key in marks(rules, move.before, move.ply)[0]
            ]
        else:
            marked = [
                key
                for played in table.game.steps[-1:]
                for key in marks(rules, played.before, played.ply)[1]
            ]
        if self.is_screen:
            click.clear()
        else:
            draw(self.news)
            self.news = []
        board = board_lines(rules, table.game.position, marked)
        seats: list[Line] = [[(f"{LETTERS[p]} {seat}", p)] for p, seat in enumerate(table.seats)]
        own = {name: table.game.position.counters[name] for name in rules.variant.counters}
        seats += [[(text, None)] for text in counter_texts(own)]
        room = max(20, columns() - max(sum(len(text) for text, _ in line) for line in board) - 7)
        news: list[Line] = [
            [(part, line[-1][1])]
            for line in self.news[-_RECENT:]
            for part in wrap(line[-1][0], room, subsequent_indent="  ")
        ]
        # Beside the board where there is room, so that a small terminal shows all of it.
        draw(side_by_side(board, [*seats, [], *news[-10:]]), 1)
        say(f"{legend(rules)}, > {'may move' if answer else 'moved'}", 1, dim=True)

    def _autosave(self) -> None:
        if self.path:
            self.table.save(self.path)

    def _save(self) -> None:
        names = (f"rulespec-game{f'-{n}' * (n > 1)}.json" for n in count(1))
        self.path = self.path or next(name for name in names if not exists(name))
        self.table.save(self.path)
        click.echo(f"\nSaved. To go on: rulespec play --resume {shlex.quote(self.path)}", err=True)
