"""Deformable DETR from `transformers`, with its own attention and with anysize's: the difference of
the results, and the time and the peak memory of the attention layers and of the whole model."""

import copy
import itertools
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import transformers
from anysize.torch import MultiScaleDeformableAttention
from torch import Tensor


def random_model(backbone: Any, **sizes: Any) -> Any:
    """Its own start puts every point exactly on a pixel, where a trained model has none."""
    torch.manual_seed(0)
    config = transformers.DeformableDetrConfig(backbone_config=backbone, dropout=0.0, **sizes)
    model = transformers.DeformableDetrModel(config).eval()
    for name, parameter in model.named_parameters():
        if name.endswith(("sampling_offsets.weight", "attention_weights.weight")):
            torch.nn.init.normal_(parameter, std=config.d_model**-0.5)
    return model


def attention_names(model: Any) -> list[str]:
    own = MultiScaleDeformableAttention.__name__
    return [name for name, module in model.named_modules() if type(module).__name__ == own]


def with_anysize(model: Any) -> Any:
    changed = copy.deepcopy(model)
    for name in attention_names(changed):
        changed.set_submodule(name, MultiScaleDeformableAttention())
    return changed


def infer(model: Any, image: Tensor) -> Tensor:
    with torch.no_grad():
        return model(image).last_hidden_state


def gradients(model: Any, image: Tensor) -> Tensor:
    """Of all its parameters, end to end."""
    states = model(image).last_hidden_state
    loss = (states * torch.linspace(-1, 1, states.numel()).view(states.shape).sin()).sum()
    trained = [each for each in model.parameters() if each.requires_grad]
    return torch.cat(
        [each.flatten() for each in torch.autograd.grad(loss, trained, materialize_grads=True)]
    )


def attention_calls(model: Any, image: Tensor) -> list[Any]:
    """Each layer, with the arguments that it gets."""
    calls: list[Any] = []
    layers = map(model.get_submodule, attention_names(model))
    hooks = [each.register_forward_pre_hook(lambda *call: calls.append(call)) for each in layers]
    infer(model, image)
    for hook in hooks:
        hook.remove()
    return calls


def replay(calls: list[Any], backward: bool) -> None:
    """As in training, all go forward before any goes back."""
    leaves, total = [], 0
    for layer, given in calls:
        value, locations, weights = (given[i].detach().requires_grad_(backward) for i in (0, 4, 5))
        total = total + layer(value, *given[1:4], locations, weights, given[6]).sum()
        leaves += [value, locations, weights]
    if backward:
        torch.autograd.grad(total, leaves)


def peak_megabytes(run: Callable[[], Any]) -> float:
    """Of PyTorch's allocations during a run."""
    with torch.profiler.profile(profile_memory=True) as profile:
        run()
    events = [
        each for each in profile.profiler.kineto_results.events() if each.name() == "[memory]"
    ]
    changes = (each.nbytes() for each in sorted(events, key=lambda each: each.start_ns()))
    return float(max(itertools.accumulate(changes))) / 1e6


def main() -> None:
    torch.set_num_threads(1)
    model = random_model(transformers.ResNetConfig(out_indices=[2, 3, 4]))
    models, image = (model, with_anysize(model)), torch.rand(1, 3, 480, 640)
    print(f"Deformable DETR of transformers {transformers.__version__}: random weights, one thread")
    for function in infer, gradients:
        theirs, ours = (function(each, image) for each in models)
        difference = float((ours - theirs).norm() / theirs.norm())
        print(f"{function.__name__}: the results differ by {difference:.1e} of their norm")
        assert difference < 1e-2
    calls = [attention_calls(each, image) for each in models]
    rows = {
        "attention, forward": [partial(replay, each, False) for each in calls],
        "attention, both ways": [partial(replay, each, True) for each in calls],
        "the model, forward": [partial(infer, each, image) for each in models],
        "the model, both ways": [partial(gradients, each, image) for each in models],
    }
    for name, runs in rows.items():
        turns = [[timeit.timeit(run, number=1) * 1e3 for run in runs] for _ in range(3)]
        before, after = map(min, zip(*turns, strict=True))
        memory = " and ".join(f"{peak_megabytes(run):.0f}" for run in runs)
        print(f"{name}: {before:.0f} and {after:.0f} ms, ratio {before / after:.2f}; {memory} MB")


if __name__ == "__main__":
    main()
