"""Prints ONNX Runtime's time for a model, and its time after anysize.onnx.convert."""

import os
import timeit
from functools import partial
from typing import Any

import anysize.onnx
import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

WIDTH, HEADS, POINTS, HIDDEN = 256, 8, 4, 1024
LEVELS = [(60, 80), (30, 40), (15, 20), (8, 10)]  # of a 640x480 frame
TOKENS = sum(height * width for height, width in LEVELS)


class EncoderLayer(nn.Module):  # type: ignore[misc]
    """A layer of Deformable DETR's encoder (Zhu et al., 2020), with random weights. Its attention
    is written with grid_sample, as it is in exported models."""

    def __init__(self) -> None:
        super().__init__()
        self.offsets = nn.Linear(WIDTH, HEADS * len(LEVELS) * POINTS * 2)
        self.weights = nn.Linear(WIDTH, HEADS * len(LEVELS) * POINTS)
        self.values, self.mix = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.Linear(WIDTH, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        identity = torch.eye(2, 3)[None]
        own = [nn.functional.affine_grid(identity, [1, 1, *size], False) for size in LEVELS]
        self.own_positions = torch.cat([each.reshape(-1, 1, 2) for each in own])

    def attend(self, tokens: Tensor) -> Tensor:
        offsets = self.offsets(tokens).view(TOKENS, HEADS, len(LEVELS), POINTS, 2).transpose(0, 1)
        maps = self.values(tokens).T.split([height * width for height, width in LEVELS], 1)
        samples = []
        for level, (height, width) in enumerate(LEVELS):
            pixel = torch.tensor([2 / width, 2 / height])
            grid = self.own_positions + offsets[:, :, level] * pixel
            image = maps[level].reshape(HEADS, -1, height, width)
            samples.append(nn.functional.grid_sample(image, grid, align_corners=False))
        weights = self.weights(tokens).view(TOKENS, HEADS, -1).softmax(-1).transpose(0, 1)
        return self.mix((torch.cat(samples, -1) * weights[:, None]).sum(-1).view(WIDTH, TOKENS).T)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = self.norms[0](tokens + self.attend(tokens))
        return self.norms[1](tokens + self.feed(tokens))


def session_of(model: Any, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Otherwise the idle session's threads would hold the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.register_custom_ops_library(anysize.onnx.library_path())
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def main() -> None:
    torch.manual_seed(0)
    tokens = torch.randn(TOKENS, WIDTH)
    model = torch.onnx.export(EncoderLayer().eval(), (tokens,), verbose=False).model_proto
    print(f"A layer of Deformable DETR's encoder, in ONNX Runtime {onnxruntime.__version__}")
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        sessions = [session_of(each, threads) for each in (model, anysize.onnx.convert(model))]
        runs = [partial(each.run, None, {"tokens": tokens.numpy()}) for each in sessions]
        np.testing.assert_allclose(runs[1](), runs[0](), atol=1e-4)
        turns = [[timeit.timeit(run, number=1) for run in runs] for _ in range(15)]
        own, ours = np.min(turns, axis=0) * 1e3
        print(f"{threads} thread(s): {own:.0f} ms, converted {ours:.0f} ms, ratio {own / ours:.2f}")


if __name__ == "__main__":
    main()
