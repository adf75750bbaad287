"""Follows the README and the tutorial as a reader would; tutorial-test runs this.

It reads three kinds of fenced block from a page:
  console   commands after "$ ", each followed by some of its output
  diff      an edit of the kernel's file
  cpp       lines quoted from the tutorial's files
In output and quotations, a line of "..." stands for lines that are left out.
"""

import difflib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "share/examples/tutorial"
README = ROOT / "README.md"
TUTORIAL = ROOT / "share/docs/tutorial.md"
KERNEL = "transpose.cuh"


@dataclass
class Outcome:
    """A command's exit status, and patterns that both its output and the page's must hold."""

    status: int
    patterns: list[str]


RACE = Outcome(1, ["shared-race", r"transpose\.cuh:18", r"transpose\.cuh:15", "__syncthreads"])
CONFLICT = ["shared memory", "32-way bank conflict"]

# One for each gpuhost command on the page, in order.
OUTCOMES = {
    README: [RACE, Outcome(1, [*CONFLICT, r"transpose\.cuh:18"])],
    TUTORIAL: [
        Outcome(1, [r"[1-9]\d* of 4194304 elements are wrong", "H100", "transpose 1 64 x 64"]),
        RACE,
        Outcome(0, [r"\b0 of 4096 elements are wrong", "no race"]),
        Outcome(0, [*CONFLICT, r"transpose\.cuh:19"]),
        Outcome(0, [r"\b0 of 4194304 elements are wrong", "latency", "No waste"]),
        Outcome(0, ["tiled ok", "of peak"]),
        Outcome(0, ["tiled 64 ok", "tiled 1024 ok"]),
        Outcome(0, [r"tiled \d+ 32 ok", r"tiled \d+ 64 ok", "20 of 32"]),
        Outcome(0, []),
    ],
}


@dataclass
class Step:
    command: str
    shown: str
    kernel: str  # the kernel's file, after the edits that the page has asked for so far
    outcome: Outcome


def require(holds: object, message: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {message}")


def edited(text: str, diff: str) -> str:
    lines = diff.splitlines(keepends=True)
    old = "".join(line[1:] for line in lines if line[0] != "+")
    new = "".join(line[1:] for line in lines if line[0] != "-")
    require(text.count(old) == 1, f"this edit does not fit one place in {KERNEL}:\n{diff}")
    return text.replace(old, new)


def steps_of(page: Path) -> Iterator[Step]:
    sources = "".join(file.read_text() for file in EXAMPLE.glob("*.cu*"))
    kernel = (EXAMPLE / KERNEL).read_text()
    outcomes = list(OUTCOMES[page])
    for kind, block in re.findall(
        r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL
    ):
        if kind == "cpp":
            for part in re.split(r"^ *\.\.\.\n", block, flags=re.MULTILINE):
                require(part in sources, f"{page.name} quotes what no file has:\n{part}")
        elif kind == "diff":
            kernel = edited(kernel, block)
        elif kind == "console":
            for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, _, shown = entry.partition("\n")
                outcome = Outcome(0, [])
                if command.startswith("gpuhost "):
                    require(outcomes, f"OUTCOMES lacks `{command}` of {page.name}")
                    outcome = outcomes.pop(0)
                yield Step(command, shown.strip("\n"), kernel, outcome)
    require(not outcomes, f"{page.name} has fewer commands than OUTCOMES")


def check(step: Step, status: int, output: str) -> None:
    require(status == step.outcome.status, f"status {status} from `{step.command}`:\n{output}")
    for pattern in step.outcome.patterns:
        for name, text in ("the output", output), ("the page's output", step.shown):
            found = re.search(pattern, " ".join(text.split()))
            require(found, f"no '{pattern}' in {name} of `{step.command}`:\n{text}")


def check_report(report: str) -> None:
    for part in "A faster transpose", "What I changed", "<svg", "tile[x][y]":
        require(part in report, f"the report lacks '{part}'")


def show(page: Path, step: Step, output: str) -> None:
    """Marks lines that are only on the page with -, and those only in the output with +."""
    shown = [line for line in step.shown.splitlines() if line != "..."]
    print(f"\n==== {page.name}: {step.command}")
    for line in difflib.ndiff(shown, output.splitlines()):
        if not line.startswith("?"):
            print(line)


def run(command: str) -> tuple[int, str]:
    result = subprocess.run(
        ["bash", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return result.returncode, result.stdout


def take(page: Path, step: Step, mode: str) -> None:
    Path(KERNEL).write_text(step.kernel)
    status, output = run(step.command)
    if mode == "--show":
        show(page, step, output)
    elif mode == "--on-gpu":
        # A GPU has its own times and messages, and only --check is sure to notice a race there.
        may_pass = step.outcome.status == 1 and "--check" not in step.command
        is_right = status == step.outcome.status or (may_pass and status == 0)
        require(is_right, f"status {status} on the GPU from `{step.command}`:\n{output}")
    else:
        check(step, status, output)


def main(mode: str = "") -> None:
    require(mode in ("", "--show", "--on-gpu"), f"there is no option {mode}")
    copy, enter, *lesson = steps_of(TUTORIAL)
    os.chdir(ROOT)
    status, folder = run(f"{copy.command} && {enter.command} && pwd")
    require(status == 0, f"cannot copy the tutorial's files:\n{folder}")
    os.chdir(folder.strip())
    for step in steps_of(README):
        take(README, step, mode)
    for step in lesson:
        take(TUTORIAL, step, mode)
    if mode != "--show":
        check_report(Path("report.html").read_text())


if __name__ == "__main__":
    main(*sys.argv[1:])
