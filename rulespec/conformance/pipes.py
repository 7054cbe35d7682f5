"""Writing to a process and reading its lines, without ever blocking for long."""

import os
import select
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from rulespec.support.files import MAX_LINE_BYTES

_BLANK = (b"\n", b"\r\n")


class PolledPipes:
    """Does all in the calling thread, which is twice as fast as handing it to another."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._files = requests, answers
        self._input, self._output = requests.fileno(), answers.fileno()
        os.set_blocking(self._input, False)
        self._writable, self._readable = select.poll(), select.poll()
        self._writable.register(self._input, select.POLLOUT)
        self._readable.register(self._output, select.POLLIN)
        self._unsent = self._unread = b""
        self._is_broken = False

    def send(self, request: bytes) -> None:
        self._unsent = request
        self._write()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._is_broken = True

    def line(self, seconds: float) -> bytes | None:
        """The next line that is not blank, or None if it is not there yet. Empty at the end."""
        if self._is_broken:
            return b""
        if self._unsent:
            if self._writable.poll(1000 * seconds):
                self._write()
            return None
        if b"\n" not in self._unread and len(self._unread) <= MAX_LINE_BYTES:
            if not self._readable.poll(1000 * seconds):
                return None
            if not (chunk := os.read(self._output, 1 << 16)):
                return self._taken(len(self._unread))
            self._unread += chunk
        if end := self._unread.find(b"\n") + 1:
            return None if (line := self._taken(end)) in _BLANK else line
        return self._unread if len(self._unread) > MAX_LINE_BYTES else None

    def _taken(self, length: int) -> bytes:
        line, self._unread = self._unread[:length], self._unread[length:]
        return line

    def close(self) -> None:
        for file in self._files:
            file.close()


class ThreadedPipes:
    """The same for Windows, which cannot poll a pipe."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._talk, args=(requests, answers), daemon=True).start()

    def _talk(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        with suppress(OSError), answers, requests:
            while (request := self._requests.get()) is not None:
                requests.write(request)
                requests.flush()
                while (line := answers.readline(MAX_LINE_BYTES + 1)) in _BLANK:
                    pass
                self._answers.put(line)
        self._answers.put(b"")

    def send(self, request: bytes) -> None:
        self._requests.put(request)

    def line(self, seconds: float) -> bytes | None:
        with suppress(Empty):
            return self._answers.get(timeout=seconds)
        return None

    def close(self) -> None:
        self._requests.put(None)


def pipes_to(requests: IO[bytes], answers: IO[bytes]) -> PolledPipes | ThreadedPipes:
    return (PolledPipes if hasattr(select, "poll") else ThreadedPipes)(requests, answers)
