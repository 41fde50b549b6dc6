"""Prints, for each workload, the fastest peer's time divided by ours."""

import argparse
import json
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

import anysize

from . import camera, detection, distances, masks, narrow, products, resizing, sampling, search
from .race import Row, best_times, disagreeing, helper, use_one_thread

ROWS = [
    *sampling.ROWS,
    *resizing.ROWS,
    *camera.ROWS,
    *products.ROWS,
    *distances.ROWS,
    *search.ROWS,
    *detection.ROWS,
    *narrow.ROWS,
    *masks.ROWS,
]
PACKAGES = [
    "torch",
    "torchvision",
    "onnxruntime",
    "opencv-python-headless",
    "numpy",
    "faiss-cpu",
    "scipy",
    "pykdtree",
    "fpsample",
]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)
    }
    return f"{facts.get('model name', 'unknown')} (family {facts.get('cpu family', '?')})"


def run_row(row: Row) -> dict[str, Any]:
    race = row.prepare()
    wrong = disagreeing(race)
    times = best_times({"anysize": race.ours, **race.peers})
    ours = times.pop("anysize")
    moving = helper.memcpy_seconds(race.traffic)
    computing = helper.fma_seconds(anysize.ISAS.index(anysize.best_isa()), False, race.fmas)
    return {
        "name": row.name,
        "seconds": ours,
        "peers": times,
        "ratio": min(times.values()) / ours,
        "target": row.target,
        "limit": "memcpy" if moving > computing else "FMA",
        "share": max(moving, computing) / ours,
        "disagreeing": wrong,
    }


def line_of(result: dict[str, Any]) -> str:
    peers = ", ".join(f"{name} {seconds * 1e3:.4g}" for name, seconds in result["peers"].items())
    verdict = "short" if result["ratio"] < result["target"] else ""
    if result["disagreeing"]:
        verdict = "WRONG"
        peers += f"; results differ from {', '.join(result['disagreeing'])}"
    return (
        f"{result['name']:<42}{result['seconds'] * 1e3:9.4g}{result['ratio']:7.2f}"
        f"{result['target']:7g} {verdict:<5}{result['share']:5.0%} {result['limit']:<7}{peers}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="")
    parser.add_argument("--json", default="")
    arguments = parser.parse_args()
    rows = [row for row in ROWS if arguments.filter in row.name]
    if not rows:
        parser.error(f"no workload's name contains {arguments.filter!r}")

    use_one_thread()
    versions = {name: metadata.version(name) for name in PACKAGES}
    print(f"{processor()}, {anysize.best_isa()}, one thread")
    print(", ".join(f"{name} {version}" for name, version in versions.items()))
    print(f"{'workload':<42}{'ms':>9}{'ratio':>7}{'target':>7}{'':6}{'of limit':<13}peers, ms")
    results = []
    for row in rows:
        results.append(run_row(row))
        print(line_of(results[-1]), flush=True)
    if arguments.json:
        report = {"processor": processor(), "isa": anysize.best_isa(), "versions": versions}
        Path(arguments.json).write_text(json.dumps(report | {"rows": results}, indent=1) + "\n")
    return int(any(result["disagreeing"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
