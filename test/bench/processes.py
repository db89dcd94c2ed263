"""Runs processes, each within a time limit and all within a deadline."""

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass

from suite import Command


class Failure(Exception):
    """A process went wrong. The message says how."""


class OutOfTime(Exception):
    """The deadline came first, which says nothing about the process."""


@dataclass(frozen=True)
class Output:
    stdout: bytes
    stderr: str
    seconds: float


def ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    """If not, kill it with its children, without waiting: a driver may hold it."""
    # Popen.wait polls if it has a timeout, which would spoil the times.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    try:
        waiter.join(min(seconds, threading.TIMEOUT_MAX))
        return process.returncode is not None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@dataclass(frozen=True)
class Runner:
    environment: Mapping[str, str]
    #: In seconds.
    limit: float = math.inf
    #: By time.monotonic().
    deadline: float = math.inf

    def run(self, command: Command, **variables: str) -> Output:
        """Raise Failure unless the process exits with status 0 in time."""
        start = time.monotonic()
        allowed = min(self.limit, self.deadline - start)
        if allowed <= 0:
            raise OutOfTime
        # Files, since reading a pipe would wait for any child that inherited it.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(
                command,
                env={**self.environment, **variables},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            if not ends_within(process, allowed):
                if allowed < self.limit:
                    raise OutOfTime
                raise Failure(f"no answer in {self.limit:g} s")
            seconds = time.monotonic() - start
            out.seek(0)
            err.seek(0)
            output = Output(out.read(), err.read().decode(errors="replace"), seconds)
        if status := process.returncode:
            said = output.stderr.strip()[-2000:]
            raise Failure(f"exit status {status}{': ' if said else ''}{said}")
        return output
