"""`play`: the loop that draws the board and asks for moves."""

import shlex
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from os.path import exists
from string import ascii_lowercase

import click

from rulespec.cli.odds import basis, chance_text
from rulespec.cli.output import HOLDS, UNDECIDED, columns, draw, progress
from rulespec.cli.screen import Screen, flowed, wrapped
from rulespec.drawing.answers import refusal_lines
from rulespec.drawing.grid import board_lines, legend, marks
from rulespec.drawing.text import Line, action, got_text, step_text
from rulespec.game.explain import Answer, answer_at
from rulespec.game.names import LETTERS
from rulespec.game.notation import counter_texts
from rulespec.game.play import Played
from rulespec.players.table import Table
from rulespec.support.errors import InputError

_RECENT = 20
_STALL = 2000  # steps in a row without a question or a move, after which the game is stuck
_PROMPT = "Your move, or ? for help, h for a hint, w for why not, q to quit: "
_HELP = (
    "Type the key of a move or a letter, and then Enter.",
    "1  plays the piece that has this number on the board",
    "1b plays its second move, where it has several; 1 alone is 1a",
    "h  hint: the chance to win after each move",
    "w  why other moves are not allowed, now and in the steps played for you",
    "l  lists the latest steps",
    "u  undoes your last choice; the dice stay the same",
    "s  saves the game",
    "q  saves and quits, as does Ctrl-C",
    "Each player counts fields from their own start field, which is 1.",
)


class _Quit(Exception):
    pass


def roll_off_text(table: Table) -> str:
    rounds = [
        ", ".join(f"{LETTERS[p]} {face}" for p, face in sorted(r.items()))
        for r in table.opening_rolls
    ]
    return f"Roll-off: {'; then '.join(rounds) or 'none'}. {LETTERS[table.game.start.turn]} begins."


def keyed(moves: Sequence[Played]) -> dict[str, Played]:
    """A number for each piece, from the rear, and a letter too where it has several moves."""
    keys = {}
    for number, origin in enumerate(sorted({move.ply.origin or 0 for move in moves}), 1):
        own = [move for move in moves if move.ply.origin == origin]
        for index, move in enumerate(own):
            letter = ascii_lowercase[index % 26] * (index // 26 + 1)
            keys[f"{number}{letter if own[1:] else ''}"] = move
    return keys


class Terminal:
    def __init__(self, table: Table, path: str | None, pause: float, greeting: str) -> None:
        self.table, self.path = table, path
        #: What has happened since a person last chose, each with the player whose colour it has.
        self.news: list[tuple[str, int | None]] = [(greeting, None)]
        #: The people's steps since then that left no choice.
        self.forced: list[Answer] = []
        self.is_screen = sys.stdout.isatty()
        self.pause = pause if self.is_screen else 0

    def run(self) -> int:
        try:
            self._autosave()
            while not self.table.is_over and not self._is_stuck():
                self._step()
                self._autosave()
        except (_Quit, EOFError):
            click.echo(f"\n{self._save()}", err=True)
            return HOLDS
        except BaseException as error:
            if not isinstance(error, InputError):  # that one says that saving fails
                click.echo(f"\n{self._save()}", err=True)
            raise
        self._watch(list(self._result()))
        return UNDECIDED if self.table.winner is None else HOLDS

    def _result(self) -> Iterator[str]:
        table = self.table
        if table.winner is None:
            yield f"Nobody has moved in {_STALL:,} rolls, so the game is stuck."
            return
        winners = table.rules.board.side_of(table.winner)
        verb = "win" if winners[1:] else "wins"
        yield f"{self._named(winners)} {verb}, after {len(table.game.steps)} rolls."
        if table.rules.variant.play_on:
            places = (f"{n}. {self._named(side)}" for n, side in enumerate(table.game.ranking, 1))
            yield f"Places: {', '.join(places)}."

    def _named(self, side: Sequence[int]) -> str:
        return " and ".join(f"{LETTERS[player]} ({self.table.seats[player]})" for player in side)

    def _is_stuck(self) -> bool:
        steps = self.table.game.steps
        return len(steps) >= _STALL and all(step.ply.origin is None for step in steps[-_STALL:])

    def _step(self) -> None:
        table = self.table
        if not table.is_humans_turn:
            self._play(table.computers_move())
            return
        answer = answer_at(table.rules, table.game.position, table.roll)
        if len(answer.moves) == 1:
            self.forced.append(answer)
            self._play(answer.moves[0])
            return
        played = self._choice(answer)
        self.news, self.forced = [], []
        if played:
            self._play(played)
        else:
            self.news = [("Undone: back at your last choice, with the same dice.", None)]

    def _play(self, played: Played) -> None:
        self.news.append((f"{step_text(played)}.", played.before.turn))
        self.table.play(played)
        if self.pause and played.ply.origin is not None:
            self._watch()
            time.sleep(self.pause)

    def _choice(self, answer: Answer) -> Played | None:
        """The person's move, or None after an undo."""
        moves = keyed(answer.moves)
        pages = self._pages(answer, moves, [])
        while True:
            self._show(pages[0])
            typed = input(_PROMPT).strip().lower()
            if played := moves.get(typed) or moves.get(f"{typed}a"):
                return played
            if typed in ("q", "quit"):
                raise _Quit
            if typed in ("u", "undo") and self.table.undo():
                return None
            if typed:
                note = self._reply(typed, answer, moves)
                pages = self._pages(answer, moves, note) if self.is_screen else [note]
            else:
                pages = pages[1:] or self._pages(answer, moves, [])

    def _reply(self, typed: str, answer: Answer, moves: dict[str, Played]) -> list[Line]:
        match typed:
            case "?" | "help":
                texts = [*_HELP, legend(answer.rules, moves=True)]
            case "h" | "hint":
                texts = self._hint(moves)
            case "w" | "why":
                texts = self._reasons(answer)
            case "l" | "list":
                texts = [f"{step_text(played)}." for played in self.table.game.steps[-_RECENT:]]
            case "s" | "save":
                texts = [self._save()]
            case "u" | "undo":
                texts = ["There is no choice of yours to undo."]
            case _:
                texts = [f"Type one of {', '.join(moves)}, or ? for help."]
        return wrapped(texts or ["Nothing has been played yet."], columns())

    def _hint(self, moves: dict[str, Played]) -> list[str]:
        with progress():
            advice = self.table.hint()
        keys, played = list(moves), list(moves.values())
        chances = [
            f"{keys[played.index(one.move)]}) {chance_text(advice, one)}" for one in advice.moves
        ]
        return [*chances, basis(advice)]

    def _reasons(self, now: Answer) -> list[str]:
        texts = []
        for answer in [*self.forced[-3:], now]:
            if reasons := _refusals(answer):
                step = _rolled(now) if answer is now else f"Earlier, {step_text(answer.moves[0])}"
                texts += [f"{step}:", *reasons]
        return texts or ["Every piece may move."]

    def _pages(
        self, answer: Answer, moves: dict[str, Played], note: list[Line]
    ) -> list[list[Line]]:
        """The screens of a choice, of which Enter shows the next."""
        labels = {
            field: key.rstrip(ascii_lowercase)
            for key, move in moves.items()
            for field in marks(answer.rules, move.before, move.ply)[0]
        }
        screen = self._screen(board_lines(answer.rules, answer.position, labels=labels))
        listed = [f"{key}) {action(move).removeprefix('moves ')}" for key, move in moves.items()]
        panel = wrapped([f"{_rolled(answer)}:"], screen.panel_width, answer.position.turn)
        tops = screen.with_panel(panel + wrapped(listed, screen.panel_width), self._extras(screen))
        if note:
            return [*screen.noted(tops[0], note), *tops[1:]]
        return [screen.filled(top, self._news(), legend(answer.rules)) for top in tops]

    def _watch(self, result: Sequence[str] = ()) -> None:
        """Shows the last step, where nobody is asked anything."""
        game, ending = self.table.game, wrapped(result, columns())
        last = game.steps[-1] if game.steps else None
        screen = self._screen(board_lines(game.rules, game.position, played=last), len(ending))
        [top] = screen.with_panel([], self._extras(screen))
        self._show(screen.filled(top, self._news(), legend(game.rules, moves=True)) + ending)

    def _screen(self, board: list[Line], reserved: int = 0) -> Screen:
        """The last line is the prompt's. Output that is not a screen has no end."""
        height = shutil.get_terminal_size().lines if self.is_screen else sys.maxsize
        return Screen(board, columns(), height - 1 - reserved)

    def _extras(self, screen: Screen) -> list[list[Line]]:
        """The variant's own counters, and who plays."""
        table, width = self.table, screen.panel_width
        own = {name: table.game.position.counters[name] for name in table.rules.variant.counters}
        seats: list[Line] = [
            [(f"{LETTERS[p]} {seat}"[:width], p)] for p, seat in enumerate(table.seats)
        ]
        return [flowed(seats, width), flowed(wrapped(counter_texts(own), width), width)]

    def _news(self) -> list[Line]:
        news = self.news[-_RECENT:] if self.is_screen else self.news
        return [line for text, player in news for line in wrapped([text], columns(), player)]

    def _show(self, lines: list[Line]) -> None:
        click.clear()
        draw(lines)

    def _autosave(self) -> None:
        if self.path:
            self.table.save(self.path)

    def _save(self) -> str:
        names = (f"rulespec-game{f'-{n}' * (n > 1)}.json" for n in count(1))
        self.path = self.path or next(name for name in names if not exists(name))
        self.table.save(self.path)
        return f"Saved. To go on: rulespec play --resume {shlex.quote(self.path)}"


def _rolled(answer: Answer) -> str:
    got = got_text(answer.rules, answer.position, answer.roll).replace("rolls", "has rolled")
    return f"{LETTERS[answer.position.turn]} {got}"


def _refusals(answer: Answer) -> list[str]:
    """Each reason once, after all the moves that it stops."""
    stopped = defaultdict(list)
    for line in refusal_lines(answer):
        move, _, reason = line[0][0].partition(": ")
        stopped[reason].append(move)
    return [f"- {', '.join(moves)}: {reason}" for reason, moves in stopped.items()]
