"""Draws the entries for a plan, and writes it down with its answer."""

from typing import Any

import numpy as np
import torch
from corpus import Array, Shape, array
from dealer import Dealer
from oracle import Answer, entries_of, evaluate, is_sound, mapped, module_of
from specs import MODES, PYG, Edges, Given, Options, Plan, Spec, Values, joined
from torch import Tensor
from torch.nn import Module


def random_entry(rng: np.random.Generator, key: str, start: Tensor, scale: float) -> np.ndarray:
    """No value is near 0, or near the constant that the entry starts at."""
    shape: Shape = tuple(start.shape)
    if key.endswith("num_batches_tracked"):
        return np.asarray(rng.integers(2, 99))
    if key.endswith("running_var"):
        return rng.choice([0.4, 1.7], shape) * rng.uniform(0.7, 1.3, shape) * scale**2
    if key.endswith("distance_expansion.offset"):  # The spacing and the end still agree with `cutoff`.
        centres = start.double().numpy().copy()
        centres[2:-1] += rng.uniform(-0.3, 0.3, len(centres) - 3) * centres[1]
        return centres
    values = rng.uniform(0.2, 0.9, shape) * rng.choice([-1, 1], shape)
    return values * (scale if key.endswith("running_mean") else min(1.5, 2 / shape[-1] ** 0.5) if len(shape) > 1 else 1)


def written_options(spec: Spec, sizes_given: bool) -> Options:
    def step(item: Any) -> Any:
        if isinstance(item, str) or sizes_given:
            return item
        rest = {key: value for key, value in item[1].items() if key not in ("inChannels", "outChannels", "bias")}
        return [item[0], rest] if rest else item[0]

    def inner(item: Spec) -> Options:
        return {
            "layer": "function" if item.style == "function" else item.layer,
            "options": written_options(item, sizes_given),
        }

    options = spec.options | (spec.shown if sizes_given else {})
    norm = (spec.options | spec.shown).get("norm")
    if norm in ("layer_norm", "layerNorm"):  # The entries show neither this norm nor its mode.
        options |= {"norm": norm, "normKwargs": {"mode": "graph"} | options.get("normKwargs", {})}
    if "steps" in options:
        options["steps"] = list(map(step, options["steps"]))
    if "nn" in options:
        options["nn"] = inner(options["nn"])
    if spec.layer == "heteroConv":
        options["conv"] = list(map(inner, options["conv"]))
    return options


def written_argument(item: Given | Edges, _: str) -> Any:
    if isinstance(item, Given):
        return {"host": item.values} if item.on_host else item.values
    if item.form == "neighbors":
        return {"graph": {"neighbors": array(item.index[0].reshape(-1, 3), "int32")} | item.sizes}
    src, dst = (array(ends, "int32") for ends in item.index)
    ends = {"src": src, "dst": dst} if item.form == "ends" else {"edgeIndex": array(item.index, "int64")}
    return {"graph": ends | item.sizes | ({} if item.real.all() else {"bounds": "skip"})}


def stored(values: np.ndarray, dtype: str = "float32") -> Array:
    return array(values, "int64" if values.dtype.kind == "i" else dtype)


def solve(deal: Dealer, plan: Plan, module: Module) -> tuple[dict[str, Array], Values, Answer]:
    """Draws entries and a cotangent until the answer is sound."""
    starts = {key: tensor.detach().clone() for key, tensor in entries_of(module, plan.spec)[0].items()}
    inputs: Values = {}

    def collect(item: Given | Edges, path: str) -> None:
        if isinstance(item, Given) and item.values.dtype == "float32" and item.has_gradient:
            inputs[f"#{path}"] = item.values.values.astype("float64")

    mapped(plan.args, collect)
    padded = any(isinstance(arg, Edges) and not arg.real.all() for arg in plan.args)
    for _ in range(40):
        weights = {
            key: stored(random_entry(deal.rng, key, start, plan.scale), plan.stored_as) for key, start in starts.items()
        }
        values = inputs | {key: item.values.astype("float32").astype("float64") for key, item in weights.items()}
        result = evaluate(plan, module, values, {}, torch.float64).result
        keys = [key for key in result if key != "edges" and not (key == "alpha" and padded)]
        cotangent = {key: deal.rng.normal(0, 1, result[key].shape).astype("float32") for key in keys}
        answer = evaluate(plan, module, values, cotangent, torch.float64)
        if is_sound(plan, module, values, cotangent, answer, deal.rng):
            return weights, cotangent, answer
    raise ValueError(f"no sound answer for {plan.spec.layer}/{plan.label}")


def record(deal: Dealer, plan: Plan) -> Options:
    spec, module = plan.spec, module_of(plan.spec)
    weights, cotangent, answer = solve(deal, plan, module)
    tied = entries_of(module, spec)[1]
    whole = spec.layer in ("basicGnn", "schNet", "mlp")
    prefix = (
        deal.pick("model.prefix", "", "", "model")
        if whole
        else deal.pick("prefix", "conv1", "convs.1", "encoder.block1")
    )
    sizes_given = deal.pick(f"{spec.layer}.sizes", True, False) if plan.sizes_given is None else plan.sizes_given

    def state_dict(entries: dict[str, Array]) -> dict[str, Array]:
        entries = entries | {key: entries[first] for key, first in tied.items()} | plan.dropped
        return {
            joined(prefix, name): item
            for key, item in entries.items()
            for name in (plan.rename(key) if plan.rename else [key])
        }

    def result(values: Values) -> Any:
        arrays = {key: array(item, "int32" if key == "edges" else "float32") for key, item in values.items()}
        return arrays.get("", arrays)

    gradients = {key: array(item) for key, item in answer.gradients.items()}
    case = {
        "name": f"pyg/{spec.layer}/{plan.label}",
        "oracle": PYG,
        "modes": MODES[1:] if plan.training else MODES,
        "layer": spec.layer,
        "prefix": prefix,
        "options": written_options(spec, sizes_given),
        "weights": state_dict(weights),
        "others": {f"{prefix}0.bias": deal.floats(2).values} if prefix else {},
        "tied": {joined(prefix, key): joined(prefix, first) for key, first in tied.items()},
        "args": mapped(plan.args, written_argument),
        "attention": plan.attention,
        "training": plan.training,
        "olderKeys": plan.rename is not None,
        "expect": result(answer.result),
        "cotangent": result(cotangent),
        "inputGradients": {key[1:]: item for key, item in gradients.items() if key[0] == "#"},
        "gradients": {}
        if plan.rename
        else {joined(prefix, key): item for key, item in gradients.items() if key[0] != "#"},
    }
    if plan.training or plan.stored_as != "float32":
        case["stateDict"] = state_dict({key: stored(item) for key, item in answer.state.items()})
    optional = ("others", "tied", "attention", "training", "olderKeys")
    return {key: item for key, item in case.items() if item or key not in optional}
