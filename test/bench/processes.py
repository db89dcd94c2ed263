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
    #: The peak resident size.
    megabytes: float


def wait_for(process: subprocess.Popen[bytes], seconds: float) -> float | None:
    """Return its peak megabytes, or None if it does not end in time.

    It is then killed with its children, without waiting: a driver may hold it.
    """
    megabytes = None

    # Popen.wait polls if it has a timeout, which would spoil the times.
    def wait() -> None:
        nonlocal megabytes
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        megabytes = usage.ru_maxrss / 1024

    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    try:
        waiter.join(min(seconds, threading.TIMEOUT_MAX))
        return megabytes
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
            megabytes = wait_for(process, allowed)
            if megabytes is None:
                if allowed < self.limit:
                    raise OutOfTime
                raise Failure(f"no answer in {self.limit:g} s")
            seconds = time.monotonic() - start
            out.seek(0)
            err.seek(0)
            errors = err.read().decode(errors="replace")
            output = Output(out.read(), errors, seconds, megabytes)
        if status := process.returncode:
            said = output.stderr.strip()[-2000:]
            raise Failure(f"exit status {status}{': ' if said else ''}{said}")
        return output
