"""Prints, for each workload, PyTorch's time on the GPU divided by ours."""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

import torch

from .device import Device
from .race import Row, agrees, best_times
from .workloads import ROWS


def run_row(device: Device, row: Row) -> dict[str, Any]:
    race = row.prepare(device, *row.sizes)
    right = agrees(race)
    ours, theirs = best_times(device, race)
    verdict = "WRONG" if not right else "short" if theirs / ours < row.target else ""
    print(
        f"{row.name:<46}{theirs * 1e6:10.1f}{ours * 1e6:10.1f}{theirs / ours:8.2f}"
        f"{row.target:7g} {verdict}",
        flush=True,
    )
    return {
        "name": row.name,
        "seconds": ours,
        "peers": {"torch": theirs},
        "ratio": theirs / ours,
        "target": row.target,
        "disagreeing": [] if right else ["torch"],
    }


def race_all(device: Device, rows: list[Row]) -> list[dict[str, Any]]:
    print(f"{'workload':<46}{'torch, us':>10}{'ours, us':>10}{'ratio':>8}{'target':>7}")
    results = [run_row(device, row) for row in rows]
    print(f"geometric mean {statistics.geometric_mean(r['ratio'] for r in results):.2f}")
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="")
    parser.add_argument("--json", default="")
    arguments = parser.parse_args()
    rows = [row for row in ROWS if arguments.filter in row.name]
    if not rows:
        parser.error(f"no workload's name contains {arguments.filter!r}")
    if not torch.cuda.is_available():
        parser.exit(1, f"torch {torch.__version__} finds no GPU\n")

    torch.set_float32_matmul_precision("highest")
    report = {"gpu": torch.cuda.get_device_name(), "versions": {"torch": torch.__version__}}
    print(f"{report['gpu']}, torch {torch.__version__}, no TF32")
    results = race_all(Device("cuda"), rows)
    if arguments.json:
        Path(arguments.json).write_text(json.dumps(report | {"rows": results}, indent=1) + "\n")
    return int(any(result["disagreeing"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
