"""The races of `peers device=cuda`, made small and run on the CPU, so that they stay sound."""

from dataclasses import replace

import pytest
from gpu_peers.__main__ import race_all
from gpu_peers.device import Device
from gpu_peers.race import agrees
from gpu_peers.workloads import ROWS


def small(row):
    return replace(row, sizes=tuple(min(size, 30) for size in row.sizes))


@pytest.mark.parametrize("row", [small(row) for row in ROWS], ids=lambda row: row.name)
def test_a_race_tells_right_from_wrong(row):
    race = row.prepare(Device("cpu"), *row.sizes)
    assert agrees(race)
    for output in race.outputs:
        assert not agrees(replace(race, ours=lambda output=output: (race.ours(), output.mul_(1.1))))


def test_a_row_is_reported():
    (result,) = race_all(Device("cpu"), [small(ROWS[0])])
    assert result["name"] == ROWS[0].name and not result["disagreeing"]
