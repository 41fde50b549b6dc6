"""Lists the cases in which a peer, or our own scalar path, does best against us."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import anysize
from peers.race import Race, Side, best_times, disagreeing, use_one_thread

from . import distances, moves, products, sampling
from .case import Case

FLOOR = 0.9  # of the fastest peer's speed


def run_case(case: Case) -> dict[str, Any]:
    ours = {
        isa: Side(case.bind(context=anysize.Context(isa)), lambda _: case.outputs)
        for isa in anysize.available_isas()
    }
    wrong = disagreeing(
        Race(ours[anysize.best_isa()], case.peers, 0, 0, case.tolerance, case.outliers)
    )
    times = best_times(ours | case.peers, patience=0.05)
    best = times[anysize.best_isa()]
    peer = min(case.peers, key=times.__getitem__, default=None)
    vector = max((isa for isa in ours if isa != "scalar"), key=times.__getitem__, default="scalar")
    return {
        "name": case.name,
        "seconds": times,
        "peer": peer,
        "ratio": times[peer] / best if peer else None,
        "slowest_isa": vector,
        "over_scalar": times["scalar"] / times[vector],
        "disagreeing": wrong,
    }


def badness(result: dict[str, Any]) -> float:
    """Below 1 is a miss."""
    return float(min((result["ratio"] or float("inf")) / FLOOR, result["over_scalar"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="")
    parser.add_argument("--json", default="")
    arguments = parser.parse_args()
    use_one_thread()
    results = [
        run_case(case)
        for family in (sampling, products, distances, moves)
        for case in family.cases()
        if any(part in case.name for part in arguments.filter.split(","))
    ]
    if not results:
        parser.error(f"no case's name contains {arguments.filter!r}")
    results.sort(key=badness)
    print(f"{'case':<62}{'us':>9}  {'peer / ours':<20}scalar / ours")
    for result in results:
        against = f"{result['ratio']:6.2f} {result['peer']}" if result["peer"] else ""
        print(
            f"{result['name']:<62}{result['seconds'][anysize.best_isa()] * 1e6:9.1f}  {against:<20}"
            f"{result['over_scalar']:6.2f} {result['slowest_isa']}"
            + "".join(f"  WRONG beside {name}" for name in result["disagreeing"])
        )
    print(f"{sum(badness(result) < 1 for result in results)} of {len(results)} cases miss.")
    if arguments.json:
        Path(arguments.json).write_text(json.dumps(results, indent=1) + "\n")
    return int(any(result["disagreeing"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
