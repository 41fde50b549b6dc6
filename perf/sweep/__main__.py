"""Lists the cases in which a peer, our scalar path or a usual case does best against us."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import anysize
from peers.race import Race, Side, best_times, disagreeing, use_one_thread

from . import detection, distances, frames, moves, neighbours, products, sampling, search, values
from .case import Case

FAMILIES = sampling, frames, products, distances, search, moves, detection, values, neighbours
FLOOR = 0.9  # of the fastest peer's speed
USUAL_FLOOR = 0.5


def run_case(case: Case) -> dict[str, Any]:
    ours = {
        isa: Side(case.bind(context=anysize.Context(isa)), lambda _: case.outputs)
        for isa in anysize.available_isas()
    }
    wrong = disagreeing(
        Race(ours[anysize.best_isa()], case.peers, 0, 0, case.tolerance, case.outliers)
    )
    usual = {"usual": Side(case.usual.bind())} if case.usual else {}
    times = best_times(ours | case.peers | usual, patience=0.05)
    best = times[anysize.best_isa()]
    peer = min(case.peers, key=times.__getitem__, default=None)
    vector = max((isa for isa in ours if isa != "scalar"), key=times.__getitem__, default="scalar")
    return {
        "name": case.name,
        "seconds": times,
        "peer": peer,
        "ratio": times[peer] / best if peer else None,
        "of_usual": times["usual"] / best if usual else None,
        "slowest_isa": vector,
        "over_scalar": times["scalar"] / times[vector],
        "disagreeing": wrong,
    }


def badness(result: dict[str, Any]) -> float:
    """Below 1 is a miss."""
    floors = {"ratio": FLOOR, "of_usual": USUAL_FLOOR, "over_scalar": 1}
    return float(min(result[name] / floor for name, floor in floors.items() if result[name]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="")
    parser.add_argument("--json", default="")
    arguments = parser.parse_args()
    use_one_thread()
    results = [
        run_case(case)
        for family in FAMILIES
        for case in family.cases()
        if any(part in case.name for part in arguments.filter.split(","))
    ]
    if not results:
        parser.error(f"no case's name contains {arguments.filter!r}")
    results.sort(key=badness)
    print(f"{'case':<62}{'us':>9}  {'peer / ours':<20}{'usual / ours':<14}scalar / ours")
    for result in results:
        against = f"{result['ratio']:6.2f} {result['peer']}" if result["peer"] else ""
        usual = f"{result['of_usual']:6.2f}" if result["of_usual"] else ""
        print(
            f"{result['name']:<62}{result['seconds'][anysize.best_isa()] * 1e6:9.1f}  {against:<20}"
            f"{usual:<14}{result['over_scalar']:6.2f} {result['slowest_isa']}"
            + "".join(f"  WRONG beside {name}" for name in result["disagreeing"])
        )
    print(f"{sum(badness(result) < 1 for result in results)} of {len(results)} cases miss.")
    if arguments.json:
        Path(arguments.json).write_text(json.dumps(results, indent=1) + "\n")
    return int(any(result["disagreeing"] for result in results))


if __name__ == "__main__":
    sys.exit(main())
