"""Puts a run of `scons peers json=FILE` into docs/performance.md: its table and its bar chart."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

PAGE = Path(__file__).resolve().parent.parent / "docs" / "performance.md"
GENERATED = re.compile(r"(?<=<!-- perf/report.py -->\n).*(?=<!-- end -->)", re.DOTALL)
AHEAD, BEHIND = "#2a7ab0", "#d0592f"


def table_line(row: dict[str, Any]) -> str:
    peer = min(row["peers"], key=row["peers"].get)
    ratio = f"{row['ratio']:.2f}"
    milliseconds = float(f"{row['seconds'] * 1e3:.3g}")
    cells = [
        row["name"],
        f"{milliseconds:g}",
        peer,
        ratio if row["ratio"] >= row["target"] else f"*{ratio}*",
        f"{row['target']:g}",
        f"{row['share']:.0%} {row['limit']}",
    ]
    return f"| {' | '.join(cells)} |"


def section(run: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run["versions"].items())
    lines = [
        f"{run['processor']}, {run['isa']} kernels.",
        f"{versions}.",
        "",
        "| Workload | ms | Fastest peer | Ratio | Aim | Share of limit |",
        "|---|---:|---|---:|---:|---:|",
        *map(table_line, run["rows"]),
    ]
    return "\n".join(lines) + "\n"


def draw(rows: list[dict[str, Any]], file: Path) -> None:
    # Text stays text, and the same run draws the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "anysize", "font.size": 9})
    figure, axes = plt.subplots(figsize=(9, 1 + 0.2 * len(rows)), layout="constrained")
    names, ratios = [row["name"] for row in rows], [row["ratio"] for row in rows]
    colours = [AHEAD if ratio >= 1 else BEHIND for ratio in ratios]
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.plot([row["target"] for row in rows], names, "k|", label="aim")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="fastest peer's time / ours", xlim=(0.5, None), ylim=(len(rows), -1))
    axes.legend(loc="upper right")
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    file = parser.parse_args().json
    if not file.is_file():
        parser.error("json= must name a file that `peers` wrote")
    run = json.loads(file.read_text())
    if any(row["disagreeing"] for row in run["rows"]):
        parser.error("that run has wrong results")
    PAGE.write_text(GENERATED.sub(lambda _: section(run), PAGE.read_text()))
    draw(run["rows"], PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    main()
