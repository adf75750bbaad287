"""Replays Kernel Tuner's strategies on a space that was measured in full, as search_replay does.

Usage: replay_kernel_tuner.py SPACE.csv FIRST_SEED SEEDS STRATEGY...
"""

import contextlib
import csv
import importlib
import io
import json
import random
import statistics
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Imported by name, so that mypy can check this file where Kernel Tuner is not installed.
kernel_tuner = importlib.import_module("kernel_tuner")
numpy = importlib.import_module("numpy")

Table = dict[tuple[int, ...], float | None]


@dataclass(eq=False)
class Replay:
    """Poses as a strategy, so that Kernel Tuner builds the space once for all the searches."""

    table: Table
    seeds: range
    strategies: list[str]

    def share(
        self, name: str, budget: int, seed: int, space: Any, runner: Any, options: Any
    ) -> float:
        """The speed of the best case that one search finds, as a share of the optimum's."""
        random.seed(seed)
        numpy.random.seed(seed)
        runner.visited_results.clear()
        options["max_fevals"] = budget
        options["budget"] = kernel_tuner.util.TuningBudget(None, budget)
        options.strategy_options = kernel_tuner.interface.Options(max_fevals=budget)
        with contextlib.redirect_stdout(io.StringIO()):
            kernel_tuner.interface.strategy_map[name].tune(space, runner, options)
        # The runner counts each row of the table once, whether it has a time or failed.
        tried = [tuple(map(int, key.split(","))) for key in runner.visited_results]
        assert len(tried) <= budget
        best = min((time for case in tried if (time := self.table[case])), default=float("inf"))
        return min(filter(None, self.table.values())) / best

    def tune(self, space: Any, runner: Any, options: Any) -> list[Any]:
        """Prints a line for each strategy. Some plan by the budget, so each budget has its runs."""
        assert space.size == len(self.table)
        for name in self.strategies:
            line = f"{name:24}"
            for budget in (100, 200):
                shares = [self.share(name, budget, s, space, runner, options) for s in self.seeds]
                line += f"{statistics.median(shares):12.1%}{statistics.mean(shares):12.1%}"
            print(line, flush=True)
        return []


def main() -> None:
    """Turns the table into a cache file, which Kernel Tuner's simulation mode reads."""
    path, first_seed, seeds, *strategies = sys.argv[1:]
    header, *rows = csv.reader(Path(path).read_text().splitlines())
    names = header[:-1]
    table: Table = {tuple(map(int, row[:-1])): float(row[-1]) if row[-1] else None for row in rows}
    values = {name: sorted({case[i] for case in table}) for i, name in enumerate(names)}
    cases = {
        ",".join(map(str, case)): dict(zip(names, case, strict=True))
        | ({"time": time} if time else {"__error__": "RuntimeFailedConfig"})
        for case, time in table.items()
    }
    cache = {
        "device_name": "table",
        "kernel_name": "replay",
        "problem_size": 1,
        "tune_params_keys": names,
        "tune_params": values,
        "objective": "time",
        "cache": cases,
    }

    def is_in_table(case: dict[str, int]) -> bool:
        return tuple(case[name] for name in names) in table

    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cache.json")
        file.write_text(json.dumps(cache))
        kernel_tuner.tune_kernel(
            "replay",
            "__global__ void replay() {}",
            1,
            [],
            values,
            restrictions=is_in_table,
            strategy=Replay(
                table, range(int(first_seed), int(first_seed) + int(seeds)), strategies
            ),
            cache=str(file),
            simulation_mode=True,
            quiet=True,
        )


if __name__ == "__main__":
    main()
