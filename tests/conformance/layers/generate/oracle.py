"""Builds PyG's module from a case's options, and runs it. torch_cluster's searches are done by brute force."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch_geometric.nn as pyg
from specs import ACTIVATIONS, TOLERANCE, Edges, Given, Options, Plan, Spec, Values, joined
from torch import Tensor
from torch.nn import Module


def nearest_edges(x: Tensor, batch: Tensor | None, k: int, radius: float, loop: bool) -> Tensor:
    """[neighbour, centre] for each point's k nearest in its own cloud."""
    distance = (x[:, None] - x[None]).detach().norm(dim=-1)
    if batch is not None:
        distance[batch[:, None] != batch[None]] = torch.inf
    if not loop:
        distance.fill_diagonal_(torch.inf)
    values, order = distance.sort(dim=1, stable=True)
    centre, rank = (values[:, :k] < radius).nonzero().T
    return torch.stack([order[centre, rank], centre])


def stand_in_for_torch_cluster() -> None:
    pyg.conv.edge_conv.knn = lambda x, _, k, batch, __: nearest_edges(x, batch, k, torch.inf, True).flip(0)
    pyg.models.schnet.radius_graph = lambda x, r, batch, max_num_neighbors: nearest_edges(
        x, batch, max_num_neighbors, r, False
    )


class OneLayer(Module):
    def __init__(self, layer: Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.layer(x, edge_index)


def step_module(step: Any) -> Module:
    name, options = (step, {}) if isinstance(step, str) else step
    if name in ("linear", "batchNorm", "layerNorm"):
        return module_of(Spec(name, options, style="torch"))
    return (ACTIVATIONS | {"dropout": torch.nn.Dropout})[name](**keywords(options))


def keywords(options: Options) -> Options:
    def value(item: Any) -> Any:
        return module_of(item) if isinstance(item, Spec) else tuple(item) if isinstance(item, list) else item

    return {
        re.sub(r"(?<=.)[A-Z]", lambda match: f"_{match[0].lower()}", key): value(item) for key, item in options.items()
    }


def module_of(spec: Spec) -> Module:
    options = spec.options | spec.shown
    if spec.layer == "sequential":
        return torch.nn.Sequential(*map(step_module, options["steps"]))
    if spec.layer == "heteroConv":
        relations, aggr = list(map(tuple, options["relations"])), options.get("aggr", "sum")
        if spec.style == "to_hetero":
            types = sorted({name for src, _, dst in relations for name in (src, dst)})
            return pyg.to_hetero(OneLayer(module_of(options["conv"][0])), (types, relations), aggr)
        return pyg.HeteroConv(dict(zip(relations, map(module_of, options["conv"]))), aggr)
    given = keywords(options)
    if spec.style == "torch":
        given.pop("mode", None)
        sizes = [given.pop(name) for name in ("in_channels", "out_channels") if name in given]
        return {"linear": torch.nn.Linear, "batchNorm": torch.nn.BatchNorm1d, "layerNorm": torch.nn.LayerNorm}[
            spec.layer
        ](*sizes, **given)
    if spec.layer == "basicGnn":
        return {"gcn": pyg.GCN, "sage": pyg.GraphSAGE, "gat": pyg.GAT, "gin": pyg.GIN}[given.pop("conv")](**given)
    if spec.layer == "gineConv":
        given.pop("in_channels", None)  # PyG asks the network.
    classes = {name.lower(): item for name, item in vars(pyg).items() if isinstance(item, type)}
    return (classes | {"embedding": torch.nn.Embedding, "globalpool": torch.nn.Identity})[spec.layer.lower()](**given)


def entries_of(module: Module, spec: Spec) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The state_dict's own tensors, and for each further name of a tied one, its first name."""
    state = (module.layer if spec.style == "to_hetero" else module).state_dict(keep_vars=True)
    first = {id(tensor): key for key, tensor in reversed(state.items())}
    tied = {key: first[id(tensor)] for key, tensor in state.items() if first[id(tensor)] != key}
    return {key: tensor for key, tensor in state.items() if key not in tied}, tied


def call(plan: Plan, module: Module, args: list[Any]) -> Any:
    layer = plan.spec.layer
    if plan.attention:
        out, (index, alpha) = module(*args, return_attention_weights=True)
        return {"out": out, "alpha": alpha, "edges": index}
    if layer == "globalPool":
        x, options = args
        if options["reduce"] == "min":
            return -pyg.global_max_pool(-x, options.get("batch"), options.get("size"))
        pool = {"sum": pyg.global_add_pool, "mean": pyg.global_mean_pool, "max": pyg.global_max_pool}[options["reduce"]]
        return pool(x, options.get("batch"), options.get("size"))
    if layer == "heteroConv":
        out = module(args[0], dict(zip(map(tuple, plan.spec.options["relations"]), args[1])))
        return {name: rows for name, rows in out.items() if rows is not None}
    if layer == "basicGnn" and len(args) == 3:
        return module(
            *args[:2], **keywords({"batchSize" if key == "size" else key: item for key, item in args[2].items()})
        )
    return module(*args[:3] if layer == "schNet" else args)


def mapped(node: Any, convert: Callable[[Any, str], Any], path: str = "") -> Any:
    """Converts each Given and Edges in an argument list. A path is like "0.pair.1"."""
    if isinstance(node, dict):
        return {key: mapped(item, convert, joined(path, key)) for key, item in node.items()}
    if isinstance(node, list):
        return [mapped(item, convert, joined(path, i)) for i, item in enumerate(node)]
    return convert(node, path) if isinstance(node, (Given, Edges)) else node


@dataclass(frozen=True)
class Answer:
    result: Values  # Keyed by "" if it is one tensor.
    loss: float
    gradients: Values  # Of entries, and of inputs as "#path".
    state: Values

    def is_near(self, other: "Answer", share: float) -> bool:
        pairs = [
            (a[key], b[key]) for a, b in ((self.result, other.result), (self.gradients, other.gradients)) for key in a
        ]
        return all(
            a.shape == b.shape and np.all(abs(a - b) <= share * TOLERANCE * abs(a).max(initial=1)) for a, b in pairs
        )


def evaluate(plan: Plan, module: Module, values: Values, cotangent: Values, dtype: torch.dtype) -> Answer:
    entries, _ = entries_of(module.to(dtype).train(plan.training), plan.spec)
    with torch.no_grad():
        for key, tensor in entries.items():
            tensor.copy_(torch.as_tensor(values[key]))
    leaves = {key: tensor for key, tensor in entries.items() if tensor.requires_grad}

    def convert(item: Given | Edges, path: str) -> Tensor:
        if isinstance(item, Edges):
            return torch.as_tensor(item.index[:, item.real]).long()
        if f"#{path}" not in values:
            return torch.as_tensor(item.values.values[item.real]).to(
                dtype if item.values.dtype == "float32" else torch.long
            )
        leaves[f"#{path}"] = torch.tensor(values[f"#{path}"], dtype=dtype, requires_grad=True)
        return leaves[f"#{path}"][item.real]

    args = [
        tuple(arg["pair"]) if isinstance(arg, dict) and "pair" in arg else arg for arg in mapped(plan.args, convert)
    ]
    result = call(plan, module, args)
    result = result if isinstance(result, dict) else {"": result}
    loss = sum(
        ((result[key] * torch.as_tensor(item, dtype=dtype)).sum() for key, item in cotangent.items()), torch.zeros(())
    )
    found = torch.autograd.grad(loss, list(leaves.values()), allow_unused=True) if cotangent else []
    gradients = {key: torch.zeros_like(leaves[key]) if item is None else item for key, item in zip(leaves, found)}

    def numbers(tensors: dict[str, Tensor]) -> Values:
        return {key: tensor.detach().numpy().copy() for key, tensor in tensors.items()}

    return Answer(numbers(result), loss.item(), numbers(gradients), numbers(entries))


def is_sound(
    plan: Plan, module: Module, values: Values, cotangent: Values, answer: Answer, rng: np.random.Generator
) -> bool:
    """float32 reaches the answer, no kink or tie is near, and the gradients agree with a finite difference."""
    if not answer.is_near(evaluate(plan, module, values, cotangent, torch.float32), 0.1):
        return False
    for _ in range(2):
        step = {key: np.nan_to_num(values[key]) * rng.normal(0, 2e-6, values[key].shape) for key in answer.gradients}
        up, down = (
            evaluate(
                plan, module, values | {key: values[key] + sign * step[key] for key in step}, cotangent, torch.float64
            )
            for sign in (1, -1)
        )
        rise = 2 * sum((answer.gradients[key] * step[key]).sum() for key in step)
        if not (
            answer.is_near(up, 0.7)
            and answer.is_near(down, 0.7)
            and abs(up.loss - down.loss - rise) <= 1e-4 * abs(rise) + 1e-13
        ):
            return False
    return True
