"""Exports a module that uses anysize.torch, and runs it in ExecuTorch.

usage: python example.py path/to/libanysize_executorch.so
"""

import ctypes
import sys

import anysize.torch
import torch
from executorch.exir import to_edge
from executorch.runtime import Runtime


class Recogniser(torch.nn.Module):  # type: ignore[misc]
    """Cuts a tilted patch out of a frame, describes it, and finds the nearest prototypes."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = torch.nn.Linear(3 * 16 * 16, 32)
        self.prototypes = torch.nn.Parameter(torch.randn(100, 32))

    def forward(self, frame: torch.Tensor, pose: torch.Tensor) -> tuple[torch.Tensor, ...]:
        patch = anysize.torch.warp(frame, pose, (16, 16), dtype=torch.float32)
        weight, bias = self.describe.weight, self.describe.bias
        descriptor = anysize.torch.linear(patch.flatten(1), weight, bias, activation="relu")
        return tuple(anysize.torch.knn(descriptor, self.prototypes, 3))


def main(kernels: str) -> None:
    module = Recogniser().eval()
    frame = torch.randint(256, (1, 3, 240, 320), dtype=torch.uint8)
    pose = torch.tensor([[[0.3, -0.1, 0.2], [0.1, 0.3, -0.4]]])
    program = to_edge(torch.export.export(module, (frame, pose))).to_executorch().buffer

    runtime = Runtime.get()
    ctypes.CDLL(kernels)  # Loading registers them.
    distances, indices = runtime.load_program(program).load_method("forward").execute((frame, pose))
    torch.testing.assert_close((distances, indices), module(frame, pose))
    print(f"A program of {len(program)} bytes finds the prototypes {indices[0].tolist()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
