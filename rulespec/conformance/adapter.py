"""Another program's engine, as a process that speaks the protocol or as a Python function."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from typing import Any

import msgspec

from rulespec.conformance.pipes import pipes_to
from rulespec.game.rules import COUNTERS
from rulespec.support.budget import checked_seconds, checkpoint
from rulespec.support.errors import InputError, OutOfTime, quoted
from rulespec.support.files import MAX_LINE_BYTES

#: Takes a request of the protocol, and gives the answer.
Ask = Callable[[dict[str, Any]], Any]
#: A command, or a function from a position (or a game, when steered) and a roll to the moves.
EngineLike = Sequence[str] | Callable[[Any, int], Any]


_ENCODER = msgspec.json.Encoder(enc_hook=lambda value: value.tolist())  # for NumPy's numbers


class AdapterError(InputError):
    """The engine broke the protocol, so nothing can be said about its rules."""


def steering_hint(steer: bool) -> str:
    if steer:
        return ' With --steer, a request has a "game" from the opening in place of a "position".'
    return " If it takes games and no positions, add --steer."


@contextmanager
def connected(engine: EngineLike, timeout: float) -> Iterator[Ask]:
    """Its answers are checked for their form. A process and its children end with the block."""
    checked_seconds(timeout)
    if callable(engine):
        read = _Reader()
        yield lambda request: read(request, _called(engine, request))
        return
    connection = _Connection(engine, timeout)
    try:
        yield connection
    finally:
        connection.process.end()


def begin(ask: Ask, request: dict[str, Any]) -> Callable[[], Any]:
    """Sends a request, and returns what gives its answer. A process works on it meanwhile."""
    if isinstance(ask, _Connection):
        return ask.begin(request)
    answer = ask(request)
    return lambda: answer


class _Connection:
    """Has at most one request unanswered, as an asynchronous adapter may mix up several."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._start = partial(_Process, command, timeout)
        self.process, self._read = self._start(), _Reader()
        self._unanswered: tuple[dict[str, Any], list[Any]] | None = None

    def __call__(self, request: dict[str, Any]) -> Any:
        return self.begin(request)()

    def begin(self, request: dict[str, Any]) -> Callable[[], Any]:
        self._collect()
        if self.process.has_ended:  # the caller chose to go on after a failure
            self.process = self._start()
        self.process.send(request)
        outcome: list[Any] = []
        self._unanswered = request, outcome
        return partial(self._answer, request, outcome)

    def _collect(self) -> None:
        """A failure is kept for whoever asked, who may not be the caller."""
        if self._unanswered:
            (request, outcome), self._unanswered = self._unanswered, None
            try:
                outcome.append(self.process.receive(request))
            except AdapterError as error:
                outcome.append(error)
            except BaseException:  # its answer could still come, and be taken for the next
                self.process.end()
                raise

    def _answer(self, request: dict[str, Any], outcome: list[Any]) -> Any:
        if not outcome:
            self._collect()
        if isinstance(outcome[0], AdapterError):
            raise outcome[0]
        return self._read(request, outcome[0])


def _called(function: Callable[[Any, Any], Any], request: dict[str, Any]) -> Any:
    try:
        moves = function(request.get("position", request.get("game")), request["roll"])
    except OutOfTime:
        raise
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}"}
    try:
        return {"moves": msgspec.json.decode(_ENCODER.encode(moves))}
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise AdapterError(
            f"the function must return lists, dicts and numbers, not {quoted(moves)}"
        ) from None


class _Next(msgspec.Struct):
    pieces: list[list[int]]
    turn: int


class _Move(msgspec.Struct):
    next: _Next
    origin: int | None = msgspec.field(default=None, name="from")
    to: int | None = None

    def __post_init__(self) -> None:
        if (self.origin is None) != (self.to is None):
            raise ValueError("`from` and `to` are both null for a pass, and else both numbers")


class _Answer(msgspec.Struct):
    moves: list[_Move]


class _Reader:
    """Some engines write a counter only while it is above 0. Once that shows, one that is left out
    is 0."""

    def __init__(self) -> None:
        #: The counters that were never written as nothing, each with its value for that.
        self._watched: dict[str, Any] = dict.fromkeys(COUNTERS, 0) | {"pending": []}
        self._implied: dict[str, Any] = {}

    def __call__(self, request: dict[str, Any], answer: Any) -> Any:
        answer = _well_formed(request, answer)
        for move in answer.get("moves", ()):
            after = move["next"]
            for key in after.keys() & self._watched.keys():
                if after[key] in (None, self._watched[key]):
                    del self._watched[key]
                    self._implied.pop(key, None)
                else:
                    self._implied[key] = self._watched[key]
            for key, nothing in self._implied.items():
                after.setdefault(key, nothing)
        return answer


def _well_formed(request: dict[str, Any], answer: Any) -> Any:
    if not (type(answer) is dict and "error" in answer and answer.get("moves") is None):
        try:
            msgspec.convert(answer, _Answer)
        except msgspec.ValidationError as error:
            shown = f"\n  request: {_shown(request)}\n  answer:  {_shown(answer)}"
            raise AdapterError(f"the engine's answer is malformed: {error}{shown}") from None
        return {"moves": answer["moves"]}
    return {"error": answer["error"]}


def _parsed(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except ValueError:  # the slower parser also takes a BOM, NaN and half a surrogate pair
        return json.loads(line.decode("utf-8-sig"))


def _shown(data: Any) -> str:
    text = json.dumps(data)
    return text if len(text) < 400 else text[:400] + "..."


class _Process:
    def __init__(self, command: Sequence[str], timeout: float) -> None:
        if isinstance(command, str) or not command:
            raise InputError("give the engine's command after --, as in: -- node adapter.js")
        self.timeout = timeout
        self.has_ended = False
        pipe = subprocess.PIPE
        try:
            process: Any = subprocess.Popen(
                list(command), stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            hint = "give a program and its arguments as separate words, as in: -- node adapter.js"
            raise AdapterError(f"cannot start {quoted(command[0])}: {cause}; {hint}") from None
        self.process, self._pipes = process, pipes_to(process.stdin, process.stdout)
        self._complaints = b""
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with self.process.stderr as complaints:
            while chunk := complaints.read1(4096):
                self._complaints = (self._complaints + chunk)[-1500:]

    def send(self, request: dict[str, Any]) -> None:
        self._pipes.send(msgspec.json.encode(request) + b"\n")

    def receive(self, request: dict[str, Any]) -> Any:
        line = self._next_line()
        if line is None:
            cause = (
                f"gave no answer in {self.timeout:g} s. Does it end each with a newline, and flush?"
            )
            raise self._failure(cause, request)
        if not line:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            code = self.process.returncode
            ended = "closed its output" if code is None else f"exited with code {code}"
            raise self._failure(f"{ended} before it answered", request)
        if len(line) > MAX_LINE_BYTES:
            raise self._failure(f"wrote a line longer than {MAX_LINE_BYTES >> 10} KiB", request)
        try:
            return _parsed(line)
        except (ValueError, RecursionError):
            shown = quoted(line.decode(errors="replace").strip(), 120)
            raise self._failure(
                f"wrote {shown}, which is not JSON. Logs belong on standard error", request
            ) from None

    def _next_line(self) -> bytes | None:
        deadline = time.monotonic() + self.timeout
        while (left := deadline - time.monotonic()) > 0:
            checkpoint()
            if (line := self._pipes.line(min(left, 0.05))) is not None:
                return line
        return None

    def _failure(self, cause: str, request: dict[str, Any]) -> AdapterError:
        self.end()
        said = self._complaints.decode(errors="replace").strip().splitlines()[-10:]
        stderr = "".join(f"\n  stderr:  {line}" for line in said)
        return AdapterError(f"the engine {cause}\n  request: {_shown(request)}{stderr}")

    def end(self) -> None:
        """Closes its input, gives it a moment to finish, and then ends its whole group."""
        if self.has_ended:
            return
        self._pipes.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(0.3)
        finally:
            if hasattr(os, "killpg"):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.wait()
            self.has_ended = True
        self._listener.join(0.1)
