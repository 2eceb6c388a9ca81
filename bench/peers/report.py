"""The results of compare.py as Markdown and a plot."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

Row = dict[str, Any]


def number(value: float, digits: int = 2) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = next(
        each for each in ((1, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")) if seconds >= each[0]
    )
    return f"{number(seconds / scale, 3)} {unit}"


def table(header: str, rows: Iterable[Iterable[str]]) -> Iterator[str]:
    yield f"| {header} |"
    yield "|---" * (header.count("|") + 1) + "|"
    yield from (f"| {' | '.join(row)} |" for row in rows)
    yield ""


def speedups(row: Row, machine: Row) -> dict[str, float]:
    """Over the fastest peer. Against the command, that peer also has to start Python."""
    if not row.get("peers"):
        return {}
    peer = min(row["peers"].values())
    start = {"command": machine["python_start"]}
    return {side: (peer + start.get(side, 0)) / seconds for side, seconds in row["ours"].items()}


def remarks(row: Row) -> str:
    parts = [
        f"{row[key]:,.0f} {unit}" for key, unit in (("centers", "centers"), ("megabytes", "MB")) if key in row
    ]
    if "errors" in row and row["peers"]:
        errors = (row["errors"][side] for side in (next(iter(row["ours"])), *row["peers"]))
        parts.append("RMSE " + " / ".join(number(error, 3) for error in errors))
    return "; ".join(parts)


def timing_cells(row: Row, machine: Row) -> list[str]:
    ratios, first = speedups(row, machine), next(iter(row["ours"].values()))

    def cell(*sides: str) -> str:
        side = next((side for side in sides if side in row["ours"]), "")
        return duration(row["ours"].get(side)) + (f", **{number(ratios[side])}x**" if side in ratios else "")

    peers = "; ".join(f"{peer} {duration(seconds)}" for peer, seconds in row.get("peers", {}).items())
    share = f"{row['ceiling'] / first:.0%}" if "ceiling" in row else ""
    return [
        row["name"],
        cell("C++", "C", "reader"),
        cell("Python"),
        cell("command"),
        peers,
        share,
        remarks(row),
    ]


def accuracy_cells(name: str, rows: Iterable[Row]) -> list[str]:
    by_side = {row["side"]: row for row in rows}

    def cell(side: str, sized: bool = False) -> str:
        if not (row := by_side.get(side)):
            return ""
        size = f", {row['centers']:,.0f} centers" if sized else ""
        speedup = f", **{number(row['speedup'])}x**" if "speedup" in row else ""
        return f"{number(row['rmse'], 3)} in {duration(row['seconds'])}{size}{speedup}"

    return [
        name,
        cell("default", True),
        cell("256"),
        cell("level", True),
        *map(cell, ("Nystroem", "Falkon", "boosting")),
    ]


def target_cells(name: str, rows: list[Row]) -> list[str]:
    values = [row["value"] for row in rows]
    reached = " to ".join(dict.fromkeys(number(value, 3) for value in (min(values), max(values))))

    def verdict(level: str) -> str:
        wanted = rows[0][level]
        return "" if wanted is None else f"{wanted}: {'met' if min(values) >= wanted else '**missed**'}"

    return [name, reached, verdict("must"), verdict("aim")]


def describe_run(run: str, rows: list[Row]) -> Iterator[str]:
    machine = rows[0]
    single, double = (machine["flops"][dtype] / 1e9 for dtype in ("float32", "float64"))
    yield f"## {run.replace('-', ' ').capitalize()}\n"
    yield (
        f"{machine['backend']}.\nGEMM reaches {double:.0f} GFLOP/s in double precision and {single:.0f} in "
        f"single, and memory {machine['bytes_per_second'] / 1e9:.0f} GB/s. "
        f"Python starts in {duration(machine['python_start'])}.\n"
    )
    for section, timed in groupby((row for row in rows if "ours" in row), itemgetter("section")):
        yield f"### {section}\n"
        header = "Work | C++ | Python | Command | Peers | Of the ceiling | Remarks"
        yield from table(header, (timing_cells(row, machine) for row in timed))
    if fits := [row for row in rows if "set" in row]:
        yield "### Accuracy\n"
        header = "Set | Default | With 256 centers | To Nystroem's error | Nystroem | Falkon | Boosting"
        yield from table(header, (accuracy_cells(*group) for group in groupby(fits, itemgetter("set"))))


def summarize(runs: dict[str, list[Row]]) -> Iterator[str]:
    targets: dict[str, list[Row]] = {}
    losses = []
    for run, rows in runs.items():
        for row in rows:
            if "value" in row:
                targets.setdefault(row["name"], []).append(row)
            slower = [f"{side} {number(x)}x" for side, x in speedups(row, rows[0]).items() if x < 1]
            losses += [[row["name"], run.replace("-", " "), ", ".join(slower)]] if slower else []
    yield "## Targets\n"
    yield from table("Target | Reached | Required | Aim", (target_cells(*each) for each in targets.items()))
    if losses:
        yield "## Slower than a peer\n"
        yield from table("Work | Run | Speedup", losses)


def draw_tradeoff(rows: list[Row], path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(8, 3), layout="constrained", sharey=True)
    for label, sides in {
        "greedy_cuda, tuning included": ("limited", "default"),
        "scikit-learn Nystroem, tuned beforehand": ("Nystroem", "smaller Nystroem"),
    }.items():
        points = sorted((row for row in rows if row["side"] in sides), key=itemgetter("centers"))
        for panel, key in zip(panels, ("seconds", "centers"), strict=True):
            panel.loglog(
                [row[key] for row in points], [row["rmse"] for row in points], "o-", label=label, ms=4
            )
            panel.set(xlabel=f"{key} {'to fit' if key == 'seconds' else 'in the model'}")
            panel.xaxis.set_major_formatter("{x:,g}")
    panels[0].set(ylabel=f"test RMSE on {rows[0]['set']}")
    panels[0].set_yticks(ticks := [0.05, 0.1, 0.2, 0.4, 0.8], map(str, ticks))
    panels[0].tick_params(axis="y", which="minor", labelleft=False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path)


def write_report(folder: Path, names: list[str]) -> None:
    runs = {name: json.loads((folder / f"{name}.json").read_text()) for name in names}
    lines = [
        "# Results on a CPU\n",
        "`make bench` writes this page. [Performance](performance.md) explains it.\n",
    ]
    summary = list(summarize(runs))
    for run, rows in runs.items():
        lines += describe_run(run, rows)
    (folder / "results.md").write_text("\n".join(lines + summary))
    print("", *summary, f"The report is in {folder}.", sep="\n")

    rows = runs[names[0]]
    if plotted := next((row["set"] for row in rows if row.get("side") == "smaller Nystroem"), None):
        draw_tradeoff([row for row in rows if row.get("set") == plotted], folder / "tradeoff.png")
