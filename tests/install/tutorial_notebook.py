"""Runs the tutorial's notebook in a Jupyter kernel; notebook-test runs this, with a package."""

import html
import importlib
import os
import re
import sys
from pathlib import Path
from typing import Any

from tutorial import (
    EXAMPLE,
    KERNEL,
    TUTORIAL,
    Step,
    check,
    check_report,
    require,
    steps_of,
)

# The linters run without these two.
nbclient = importlib.import_module("nbclient")
nbformat = importlib.import_module("nbformat")


def code_cells() -> list[Any]:
    notebook = nbformat.read(EXAMPLE / "tutorial.ipynb", as_version=4)
    nbformat.validate(notebook)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def lesson() -> list[Step]:
    return [step for step in steps_of(TUTORIAL) if step.command.startswith("gpuhost ")]


def execute(sources: list[str]) -> list[Any]:
    """Runs the cells in a new kernel, and returns each one's outputs."""
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=cells)
    client = nbclient.NotebookClient(notebook, kernel_name="python3", allow_errors=True)
    client.create_kernel_manager().transport = "ipc"  # so that it opens no port
    client.execute()
    return [cell.outputs for cell in notebook.cells]


def text_of(outputs: list[Any]) -> str:
    text = "".join(output.get("text") or output.get("evalue", "") for output in outputs)
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def require_no_error(outputs: list[Any]) -> None:
    failed = any(output.output_type == "error" for output in outputs)
    require(not failed, f"a cell failed:\n{text_of(outputs)}")


def it_has_the_tutorials_commands_and_files() -> None:
    files: dict[str, str] = {}
    taken = []
    for cell in code_cells():
        require(not cell.outputs and not cell.execution_count, "the notebook has stored outputs")
        first, _, rest = cell.source.partition("\n")
        if first.startswith("%%writefile "):
            files[first.split()[1]] = rest + "\n"
        elif first.startswith("!"):
            taken.append((cell.source[1:], files.get(KERNEL)))

    steps = lesson()
    require(
        len(taken) == len(steps), "the notebook and the page differ in their number of commands"
    )
    for (command, kernel), step in zip(taken, steps):
        require(command == step.command, f"the notebook has `{command}` for `{step.command}`")
        require(kernel == step.kernel, f"the notebook's {KERNEL} is not the page's at `{command}`")
    for name in files.keys() - {KERNEL}:
        require(files[name] == (EXAMPLE / name).read_text(), f"the notebook's {name} differs")


def it_runs_and_shows_the_report() -> None:
    # A failed ! command is no error to Jupyter, which only keeps its status.
    sources = [cell.source for cell in code_cells()]
    sources = [s + "\nprint('status', _exit_code)" if s[0] == "!" else s for s in sources]
    results = execute(sources)
    steps = iter(lesson())
    for source, outputs in zip(sources, results):
        require_no_error(outputs)
        if source[0] == "!":
            output, _, status = text_of(outputs).rpartition("status ")
            check(next(steps), int(status), output)

    shown = "".join(output.get("data", {}).get("text/html", "") for output in results[-1])
    frames = re.findall(r'<iframe srcdoc="([^"]*)"', shown)
    require(frames, "the last cell shows no report")
    check_report(html.unescape(frames[0]))


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def its_first_cell_installs_gpuhost(package: Path) -> None:
    sources: list[str] = [cell.source for cell in code_cells()]
    install, enter, write_kernel, write_main, first_run = sources[:5]
    unset = 'SOURCE = ""'
    require(unset in install, f"the first cell lacks {unset}")

    def install_from(source: Path | str, hidden: list[str]) -> str:
        """The cell as a reader fills it in, on a machine that lacks the hidden programs."""
        hide = f"shutil.which = lambda n, **k: None if n in {hidden} else real_which(n, **k)\n"
        cell = install.replace(unset, f"SOURCE = {str(source)!r}")
        return hide + cell + "\nprint('PATH starts with', os.environ['PATH'])"

    # A real build takes minutes and nvcc is a large download, so these scripts stand in for them.
    checkout = Path("checkout").resolve()
    write_script(checkout / "share/scripts/run", "echo building")
    write_script(checkout / "share/scripts/install-nvcc", "echo fetching nvcc")
    write_script(checkout / "build/bin/gpuhost", "echo the built gpuhost")
    no_nvcc = f"os.environ['XDG_DATA_HOME'] = {str(checkout)!r}\n"

    results = execute(
        [
            "import shutil\nreal_which = shutil.which",
            install_from("", ["gpuhost"]),
            install_from("missing.tar.gz", ["gpuhost"]),
            install_from(package, ["gpuhost"]),
            *(enter, write_kernel, write_main, first_run),
            no_nvcc + install_from(checkout, ["gpuhost", "nvcc"]),
        ]
    )
    _, empty, missing, unpacked, *_, ran, built = (text_of(outputs) for outputs in results)
    require("set SOURCE" in empty, f"without SOURCE, the first cell says:\n{empty}")
    require("neither a package" in missing, f"with a wrong SOURCE, it says:\n{missing}")
    program = Path(os.environ["HOME"]) / ".local/opt/gpuhost/bin/gpuhost"
    is_first = program.exists() and f"PATH starts with {program.parent}:" in unpacked
    require(is_first, f"the package is not installed:\n{unpacked}")
    require("elements are wrong" in ran and "H100" in ran, f"the package does not work:\n{ran}")
    in_order = "building\nfetching nvcc\nthe built gpuhost\n"
    require(built.startswith(in_order), f"with a source folder, the first cell says:\n{built}")


if __name__ == "__main__":
    it_has_the_tutorials_commands_and_files()
    it_runs_and_shows_the_report()
    its_first_cell_installs_gpuhost(Path(sys.argv[1]))
