"""Calls on a frame, each beside the same on its RGB image in plain PyTorch."""

import anysize
import torch
import torch.nn.functional as F

HEIGHT, WIDTH = 6, 8
LENS = anysize.Lens([[8, 0, 3], [0, 8, 2], [0, 0, 1]], [[-0.25, 0, 0, 0]])
THETA = torch.tensor([[[0.75, 0.25, 0.125], [0, 1.25, 0]]])
GRID = F.affine_grid(THETA, (1, 3, 4, 5), False)
SCALE, BIAS = torch.tensor([1.0, 2, 3]), torch.tensor([-1.0, 0, 1])


def nv12():
    """Within the gamut."""
    seeded = torch.Generator().manual_seed(0)
    return torch.randint(100, 156, (HEIGHT * 3 // 2, WIDTH), dtype=torch.uint8, generator=seeded)


def rgb_of(data):
    """In the full range of BT.709."""
    y, chroma = data[:HEIGHT].float(), data[HEIGHT:].float().repeat_interleave(2, 0) - 128
    u, v = (chroma[:, first::2].repeat_interleave(2, 1) for first in (0, 1))
    red, blue = y + 1.5748 * v, y + 1.8556 * u
    return torch.stack((red, (y - 0.2126 * red - 0.0722 * blue) / 0.7152, blue))[None]


def lens_positions(like):
    y, x = torch.meshgrid(torch.arange(4.0), torch.arange(5.0), indexing="ij")
    rays = (torch.stack((x, y), -1).to(like) - like.new_tensor([3, 2])) / 8
    return (8 * rays * (1 - rays.square().sum(-1, keepdim=True) / 4) + like.new_tensor([3, 2]))[
        None
    ]


def undistorted(image):
    grid = (2 * lens_positions(image) + 1) / image.new_tensor(image.shape[:1:-1]) - 1
    return F.grid_sample(image, grid.expand(len(image), -1, -1, -1), align_corners=False)


def letterboxed(image):
    canvas = F.pad(F.interpolate(image, (3, 4), mode="bilinear") - 7, (0, 0, 1, 1)) + 7
    return canvas * SCALE[:, None, None] + BIAS[:, None, None]


def sampled(image):
    return F.grid_sample(image, GRID, align_corners=False)


# An operator, its arguments after the frame, its keywords, and the same on the RGB image.
FRAME_CASES = {
    "yuv_to_rgb": ((), {}, lambda image: image),
    "resize_yuv": (
        ((5, 4),),
        {"scale": SCALE, "bias": BIAS, "letterbox": torch.full((3,), 7.0)},
        letterboxed,
    ),
    "grid_sample_yuv": ((GRID,), {}, sampled),
    "warp_yuv": ((THETA, (4, 5)), {}, sampled),
    "undistort_yuv": ((LENS, (4, 5)), {}, undistorted),
}


def on_nv12(module, name, dtype):
    """The case as a function of the frame's bytes, in anysize.numpy or anysize.torch."""
    arguments, keywords, _ = FRAME_CASES[name]

    def call(data):
        frame = module.yuv_frame(data, "nv12", HEIGHT, WIDTH, colors="bt709_full")
        return getattr(module, name)(frame, *arguments, **keywords, dtype=dtype)

    return call


def wanted(name):
    return FRAME_CASES[name][2](rgb_of(nv12()))
