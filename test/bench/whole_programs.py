"""Whole C and C++ programs, whose right output is what Clang's build prints."""

import math
import re
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from measure import Result
from processes import Failure, Output, Runner

HEADER = re.compile(r"^// ([a-z-]+): *(.*?)\s*$", re.MULTILINE)
NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
RAN_ON = re.compile(r"^accel: .+:\d+: ran on ([a-z]+)", re.MULTILINE)
OWN_TIME = re.compile(r"^seconds: *(\S+)", re.MULTILINE)
#: The value of ACCEL_DEVICE for each timed variant of accel's build.
DEVICES = {"accel": "cuda", "auto": "auto", "cpu": "cpu"}


def own_seconds(output: Output) -> float:
    """The time that a program reports, or else that of its whole process."""
    own = OWN_TIME.search(output.stderr)
    return float(own[1]) if own else output.seconds


@dataclass(frozen=True)
class WholeProgram:
    name: str
    #: Its comments of the form `// KEY: VALUE`, which README.md lists.
    header: dict[str, str]
    #: The arguments for a timed run; None if it is only checked.
    timed_with: list[str] | None

    @staticmethod
    def read(source: Path, timed_with: list[str] | None) -> "WholeProgram":
        header = dict(HEADER.findall(source.read_text(encoding="utf-8-sig")))
        return WholeProgram(f"{source.parent.name}.{source.stem}", header, timed_with)

    def words(self, key: str) -> list[str]:
        return shlex.split(self.header.get(key, ""))

    def executable(self, bundle: Path, compiler: str) -> Path:
        return bundle / "bin" / f"{self.name}.{compiler}"

    def variables(self, device: str) -> dict[str, str]:
        own = dict(pair.split("=", 1) for pair in self.words("env"))
        return {**own, "ACCEL_DEVICE": device}

    def compare(self, expected: Output, actual: Output) -> None:
        """Text must be equal, and so must integers unless there is a tolerance."""
        wanted, got = (
            NUMBER.split(x.stdout.decode("latin1")) for x in (expected, actual)
        )
        if wanted[::2] != got[::2]:
            raise Failure("its text differs from that of Clang's build")
        tolerance = float(self.header.get("tolerance", 1e-9))
        for a, b in zip(wanted[1::2], got[1::2], strict=True):
            exact = "tolerance" not in self.header and a.lstrip("+-").isdigit()
            close = math.isclose(
                float(a), float(b), rel_tol=tolerance, abs_tol=tolerance * 1e-3
            )
            if a != b and (exact or not close):
                raise Failure(f"it printed {b}, not {a}")

    def check(self, bundle: Path, runner: Runner) -> Counter[str]:
        """Run it on the GPU, and return how many runs each device had."""
        expected = runner.run([self.executable(bundle, "clang")])
        actual = runner.run(
            [self.executable(bundle, "accel")], **self.variables("cuda"), ACCEL_LOG="1"
        )
        self.compare(expected, actual)
        used = Counter(RAN_ON.findall(actual.stderr))
        wants_gpu = "cuda" in self.header.get("on", "cuda").split()
        if (
            self.header.get("expect") == "mapped"
            and wants_gpu
            and set(used) != {"cuda"}
        ):
            raise Failure(f"its regions ran on {', '.join(used) or 'nothing'}")
        return used

    def time(self, bundle: Path, runner: Runner, arguments: list[str]) -> Result:
        """One run of each variant, whose output must be right too."""
        result = Result(self.name, 0)

        def record(variant: str, output: Output) -> None:
            result.seconds[variant] = {"run": own_seconds(output)}

        expected = runner.run([self.executable(bundle, "clang"), *arguments])
        record("clang", expected)
        for variant, device in DEVICES.items():
            try:
                actual = runner.run(
                    [self.executable(bundle, "accel"), *arguments],
                    **self.variables(device),
                )
                self.compare(expected, actual)
                record(variant, actual)
            except Failure as failure:
                result.failures[variant] = str(failure)
        return result
