"""The contract's ops, with its arguments, written in torch so that autograd can differentiate them.

Values are torch tensors; indices and masks are NumPy arrays. torch's own function is used wherever it has the
contract's meaning. min, max and replace pick their winner by position, because torch's amax splits a tie.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from corpus import Shape
from draw import broadcast, resized, segment_ids
from tolerance import Groups
from torch import Tensor

Options = dict[str, Any]
Results = dict[str, Any]

BINARY: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    **{name: getattr(torch, name) for name in ("add", "sub", "mul", "div", "pow", "minimum", "maximum")},
    "dot": lambda a, b: (a * b).sum(-1),
    "gt": lambda a, b: (a > b).numpy(),
}
ACTIVATIONS = ("relu", "elu", "leakyRelu", "sigmoid", "tanh", "gelu", "silu", "softplus")


def resolved(index: np.ndarray, size: Any, options: Options) -> np.ndarray:
    """Applies `bounds`. A skipped entry becomes `size`."""
    index = index.astype("int64")
    if options.get("bounds") == "wrap":
        return index % size
    return np.where((index >= 0) & (index < size), index, size)


def padded(x: Tensor, axis: int, options: Options) -> Tensor:
    return torch.cat([x, x.new_full(resized(x.shape, axis, 1), options.get("fill", 0))], axis)


def values_of(op: Callable[..., Results]) -> Callable[..., Tensor]:
    return lambda *args: op(*args)["values"]


# Gathers


def gather(x: Tensor, index: np.ndarray, options: Options = {}) -> Tensor:
    axis = options.get("axis", 0) % x.ndim
    picks = torch.tensor(resolved(index, x.shape[axis], options)).flatten()
    shape = (*x.shape[:axis], *index.shape, *x.shape[axis + 1 :])
    return padded(x, axis, options).index_select(axis, picks).reshape(shape)


def gather_elements(x: Tensor, index: np.ndarray, options: Options = {}) -> Tensor:
    axis = options.get("axis", 0)
    return padded(x, axis, options).gather(axis, torch.tensor(resolved(index, x.shape[axis], options)))


def flat_rows(index: np.ndarray, sizes: Shape, options: Options) -> np.ndarray:
    """Each tuple of an N-d index as one position, or -1 if it is skipped."""
    index = resolved(index, np.array(sizes), options)
    rows = np.ravel_multi_index(tuple(np.moveaxis(index, -1, 0)), sizes, mode="clip")
    return np.where((index < sizes).all(-1), rows, -1)


def gather_nd(x: Tensor, index: np.ndarray, options: Options = {}) -> Tensor:
    if batch_dims := options.get("batchDims", 0):
        return torch.stack([gather_nd(*pair, options | {"batchDims": batch_dims - 1}) for pair in zip(x, index)])
    depth = index.shape[-1]
    rows = flat_rows(index, tuple(x.shape[:depth]), options)
    return gather(x.flatten(0, depth - 1), rows, {"fill": options.get("fill", 0)})


def segment_expand(x: Tensor, offsets: np.ndarray, options: Options) -> Tensor:
    return gather(x, segment_ids(offsets, offsets[-1]), options)


# Reductions


def fold(group: Tensor, options: Options) -> tuple[Tensor, int]:
    """One group's result, and the position of its winner or -1."""
    reduce, correction = options.get("reduce", "sum"), options.get("correction", 1)
    if len(group) == 0:
        return group.new_tensor(options.get("fill", {"prod": 1, "logsumexp": -math.inf}.get(reduce, 0))), -1
    if reduce in ("min", "max", "replace"):
        winner = len(group) - 1 if reduce == "replace" else int(getattr(np, f"arg{reduce}")(group.detach().numpy()))
        return group[winner], winner
    if reduce in ("var", "std"):
        return getattr(group, reduce)(correction=correction) if len(group) > correction else group.new_zeros(()), -1
    if reduce == "logsumexp" and group.isneginf().all():
        return group.new_tensor(-math.inf), -1
    return getattr(group, reduce)(0), -1


def scatter_elements(src: Tensor, index: np.ndarray, options: Options) -> Results:
    axis, base = options.get("axis", 0) % src.ndim, options.get("base")
    shape = resized(index.shape, axis, options["size"]) if base is None else tuple(base.shape)
    terms = src[tuple(slice(length) for length in index.shape)].flatten()
    slots = Groups.along(resolved(index, shape[axis], options), axis, shape).slots.flatten()
    if options.get("nan") == "ignore":
        slots = np.where(terms.isnan().numpy(), -1, slots)
    along = np.indices(index.shape)[axis].flatten()
    values, arg = [], []
    for slot in range(math.prod(shape)):
        members = np.flatnonzero(slots == slot)
        group, positions = terms[members], list(along[members])
        if base is not None and (options.get("includeSelf", True) or len(members) == 0):
            group, positions = torch.cat([base.flatten()[slot : slot + 1], group]), [-1, *positions]
        value, winner = fold(group, options)
        values.append(value)
        arg.append(positions[winner] if winner >= 0 else -1)
    return {"values": torch.stack(values).reshape(shape), "arg": np.reshape(arg, shape)}


def scatter(src: Tensor, index: np.ndarray, options: Options) -> Results:
    return scatter_elements(src, broadcast(index, tuple(src.shape), options.get("axis", 0)), options)


def scatter_nd(src: Tensor, index: np.ndarray, options: Options) -> Tensor:
    base, depth = options.get("base"), index.shape[-1]
    shape = tuple(options["shape"] if base is None else base.shape)
    rows = flat_rows(index, shape[:depth], options).flatten()
    start = {"size": math.prod(shape[:depth])} if base is None else {"base": base.flatten(0, depth - 1)}
    result = scatter(src.reshape(len(rows), *shape[depth:]), rows, options | start | {"bounds": "skip"})
    return result["values"].reshape(shape)


def segment(src: Tensor, offsets: np.ndarray, options: Options = {}) -> Results:
    return scatter(src, segment_ids(offsets, offsets[-1]), options | {"size": len(offsets) - 1})


def reduce_along(x: Tensor, options: Options = {}) -> Results:
    axis = options.get("axis")
    src = x.flatten() if axis is None else x
    results = scatter(src, np.zeros(src.shape[axis or 0], int), options | {"size": 1})
    shape = x.sum(axis, keepdim=options.get("keepDims", False)).shape
    return {key: result.reshape(shape) for key, result in results.items()}


def softmax(x: Tensor, options: Options = {}) -> Tensor:
    return (torch.log_softmax if options.get("log") else torch.softmax)(x, options.get("axis", -1))


def scatter_softmax(src: Tensor, index: np.ndarray, options: Options) -> Tensor:
    axis = options.get("axis", 0) % src.ndim
    shape = resized(src.shape, axis, options["size"])
    slots = Groups.along(broadcast(index.astype("int64"), tuple(src.shape), axis), axis, shape).slots.flatten()
    out = src.new_full((src.numel(),), -math.inf if options.get("log") else 0)
    for slot in np.unique(slots):
        group = src.flatten()[slots == slot]
        if not group.isneginf().all():
            out[slots == slot] = softmax(group, options | {"axis": 0})
    return out.reshape(src.shape)


def segment_softmax(src: Tensor, offsets: np.ndarray, options: Options = {}) -> Tensor:
    return scatter_softmax(src, segment_ids(offsets, offsets[-1]), options | {"size": len(offsets) - 1})


# Order


def sort(x: Tensor, options: Options = {}) -> Results:
    values, arg = x.sort(dim=options.get("axis", -1), descending=options.get("descending", False), stable=True)
    return {"values": values, "arg": arg.numpy()}


def top_k(x: Tensor, options: Options) -> Results:
    axis, k = options.get("axis", -1), options["k"]
    ordered = sort(x, {"axis": axis, "descending": options.get("largest", True)})
    return {"values": ordered["values"].narrow(axis, 0, k), "arg": ordered["arg"].take(range(k), axis)}


def scatter_top_k(src: Tensor, index: np.ndarray, options: Options) -> Results:
    size, k = options["size"], options["k"]
    order = sort(src, {"descending": options.get("largest", True)})["arg"]
    groups = resolved(index, size, options)[order]
    arg = np.array([[*order[groups == group], *[-1] * k][:k] for group in range(size)])
    return {"values": gather(src, arg, {"fill": options.get("fill", 0)}), "arg": arg}


def scatter_quantile(src: Tensor, index: np.ndarray, options: Options) -> Tensor:
    groups = resolved(index, options["size"], options)
    if options.get("nan") == "ignore":
        groups = np.where(src.isnan().numpy(), -1, groups)

    def quantile(group: Tensor) -> Tensor:  # torch.quantile's own sort is not promised to be stable.
        if len(group) == 0:
            return src.new_tensor(options.get("fill", 0))
        ordered, at = sort(group)["values"], options["q"] * (len(group) - 1)
        return torch.lerp(ordered[math.floor(at)], ordered[math.ceil(at)], at % 1)

    return torch.stack([quantile(src[groups == group]) for group in range(options["size"])])


def scan(x: Tensor, options: Options = {}) -> Tensor:
    axis = options.get("axis", 0)
    length = x.shape[axis]
    offsets = options.get("offsets", np.array([0, length]))
    counts = np.arange(length) - offsets[segment_ids(offsets, length)]
    own = 0 if options.get("exclusive") else 1
    along = {"axis": axis, "reduce": options.get("reduce", "sum")}
    prefixes = [x.narrow(axis, i - count, count + own) for i, count in enumerate(counts)]
    return torch.stack([reduce_along(prefix, along)["values"] for prefix in prefixes], axis)


def nearest(points: Tensor, options: Options) -> Results:
    queries, k = options.get("queries", points), options["k"]
    distances = torch.linalg.vector_norm(queries[:, None] - points[None], dim=-1)
    allowed = distances.detach().numpy() < options.get("radius", math.inf)
    if "queries" not in options and not options.get("includeSelf"):
        allowed &= ~np.eye(len(points), dtype=bool)
    if "batch" in options:
        allowed &= options.get("queryBatch", options["batch"])[:, None] == options["batch"]
    candidates = F.pad(distances.where(torch.tensor(allowed), math.inf), (0, k), value=math.inf)
    best = top_k(candidates, {"k": k, "largest": False})
    return {"index": np.where(best["values"].isfinite().numpy(), best["arg"], -1), "distance": best["values"]}


# Graphs


class Edges:
    """A GraphSpec's real edges. `numbers` are their positions among all `count`, padding included."""

    def __init__(self, spec: Options) -> None:
        self.num_src, self.num_dst = (spec.get(key, spec.get("numNodes")) for key in ("numSrc", "numDst"))
        if "neighbors" in spec:
            src, dst = spec["neighbors"].flatten(), np.indices(spec["neighbors"].shape)[0].flatten()
        else:
            src, dst = spec["edgeIndex"] if "edgeIndex" in spec else (spec["src"], spec["dst"])
        self.count = len(src)
        self.numbers = np.flatnonzero((src >= 0) & (src < self.num_src) & (dst >= 0) & (dst < self.num_dst))
        self.src, self.dst = src[self.numbers].astype("int64"), dst[self.numbers].astype("int64")

    def with_padding(self, values: Tensor) -> Tensor:
        return values.new_zeros(self.count, *values.shape[1:]).index_copy(0, torch.tensor(self.numbers), values)

    def messages(self, x: Tensor | None, edge: Tensor | None, combine: str) -> Tensor:
        if x is None or edge is None:
            return edge[self.numbers] if x is None else x[self.src]
        edge = edge[self.numbers]
        return BINARY[combine](x[self.src], edge.reshape(*edge.shape, *[1] * (x.ndim - edge.ndim)))


def aggregate_hetero(relations: list[Options], nodes: dict[str, Tensor] | None, options: Options = {}) -> Results:
    results = {}
    for dst_type in dict.fromkeys(relation["dstType"] for relation in relations):
        messages, rows = [], []
        for position, relation in enumerate(relations):
            if relation["dstType"] == dst_type:
                edges, x = Edges(relation["graph"]), nodes and nodes[relation["srcType"]]
                messages.append(edges.messages(x, relation.get("edge"), options.get("combine", "mul")))
                rows += [(*edge, position) for edge in zip(edges.dst, edges.numbers, edges.src)]
        dst, *labels = np.array([*rows, (-1, -1, -1, -1)]).T
        best = scatter(torch.cat(messages), dst[:-1], options | {"size": edges.num_dst})
        winners = {key: label[best["arg"]] for key, label in zip(("arg", "argNode", "argRelation"), labels)}
        results[dst_type] = {"values": best["values"], **winners}
    return results


def aggregate(graph: Options, x: Tensor | None, options: Options = {}) -> Results:
    relation = {"graph": graph, "srcType": "src", "dstType": "dst", "edge": options.get("edge")}
    results = aggregate_hetero([relation], {"src": x}, options)["dst"]
    return {key: results[key] for key in ("values", "arg", "argNode")}


def edge_apply(graph: Options, a: Tensor, b: Tensor, options: Options) -> Tensor:
    edges = Edges(graph)
    return edges.with_padding(BINARY[options["op"]](a[edges.src], b[edges.dst]))


def edge_softmax(graph: Options, scores: Tensor) -> Tensor:
    edges = Edges(graph)
    return edges.with_padding(scatter_softmax(scores[edges.numbers], edges.dst, {"size": edges.num_dst}))


def edge_normalize(graph: Options, weights: Tensor, options: Options) -> Tensor:
    edges = Edges(graph)
    weights = weights[edges.numbers]
    ends, size = (edges.src, edges.num_src) if options["by"] == "src" else (edges.dst, edges.num_dst)
    degree = weights.new_zeros(size).index_add(0, torch.tensor(ends), weights)
    power = -0.5 if options["by"] == "symmetric" else -1
    scale = degree.where(degree != 0, 1).pow(power).where(degree != 0, 0)
    return edges.with_padding(weights * scale[ends] * (scale[edges.src] if options["by"] == "symmetric" else 1))


# Dense ops and moves


def activate(x: Tensor, options: Options) -> Tensor:
    name = options.get("activation")
    if name == "leakyRelu":
        return F.leaky_relu(x, options.get("slope", 0.01))
    return getattr(F, name)(x) if name else x


def linear(x: Tensor, weight: Tensor, options: Options = {}) -> Tensor:
    return activate(F.linear(x, weight, options.get("bias")), options)


def matmul(a: Tensor, b: Tensor, options: Options = {}) -> Tensor:
    return (a.mT if options.get("transposeA") else a) @ (b.mT if options.get("transposeB") else b)


def layer_norm(x: Tensor, options: Options = {}) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], options.get("weight"), options.get("bias"), options.get("eps", 1e-5))


def elementwise(a: Tensor | float, b: Tensor | float, options: Options) -> Tensor:
    return BINARY[options["op"]](torch.as_tensor(a), torch.as_tensor(b))


def cast(x: Tensor | np.ndarray, dtype: str) -> Tensor | np.ndarray:
    if dtype == "int32":
        return x.detach().numpy().astype(dtype)
    return torch.as_tensor(x, dtype=torch.get_default_dtype())


def slice_along(x: Tensor, options: Options) -> Tensor:
    part = slice(options.get("start"), options.get("end"), options.get("step"))
    return x[(slice(None),) * (options.get("axis", 0) % x.ndim) + (part,)]


def cross_entropy(logits: Tensor, labels: np.ndarray, options: Options = {}) -> Tensor:
    mask = options.get("mask", np.ones(len(labels), bool))
    return F.cross_entropy(logits[mask], torch.tensor(labels[mask].astype("int64")), options.get("weight"))


OPS: dict[str, Callable[..., Any]] = {
    "gather": gather,
    "gatherElements": gather_elements,
    "gatherND": gather_nd,
    "scatter": values_of(scatter),
    "scatterArg": scatter,
    "scatterElements": values_of(scatter_elements),
    "scatterND": scatter_nd,
    "segmentReduce": values_of(segment),
    "segmentArg": segment,
    "segmentExpand": segment_expand,
    "scatterSoftmax": scatter_softmax,
    "segmentSoftmax": segment_softmax,
    "sort": sort,
    "topK": top_k,
    "scatterTopK": scatter_top_k,
    "scatterQuantile": scatter_quantile,
    "scan": scan,
    "nearest": nearest,
    "aggregate": values_of(aggregate),
    "aggregateArg": aggregate,
    "edgeApply": edge_apply,
    "edgeSoftmax": edge_softmax,
    "edgeNormalize": edge_normalize,
    "aggregateHetero": lambda *args: {key: result["values"] for key, result in aggregate_hetero(*args).items()},
    "aggregateHeteroArg": aggregate_hetero,
    "argBackward": values_of(scatter_elements),
    "linear": linear,
    "matmul": matmul,
    "activate": activate,
    "layerNorm": layer_norm,
    "unary": lambda x, options: getattr(torch, options["op"])(x),
    "elementwise": elementwise,
    "where": lambda mask, a, b: torch.where(torch.as_tensor(mask), a, b),
    "cast": cast,
    "reduce": values_of(reduce_along),
    "reduceArg": reduce_along,
    "softmax": softmax,
    "concat": lambda xs, options={}: torch.cat(xs, options.get("axis", 0)),
    "slice": slice_along,
    "transpose": lambda x, options={}: x.permute(options.get("axes", list(reversed(range(x.ndim))))),
    "broadcastTo": torch.broadcast_to,
}
METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(torch, name) for name in ("reshape", "exp", "sqrt", "tanh", "relu")},
    **{name: lambda a, b, op=name: elementwise(a, b, {"op": op}) for name in BINARY},
    **{name: lambda x, options={}, r=name: OPS["reduce"](x, options | {"reduce": r}) for name in ("sum", "mean")},
    "dispose": lambda x: None,
}
TRAIN: dict[str, Callable[..., Tensor]] = {
    "stopGradient": torch.detach,
    "crossEntropy": cross_entropy,
    "binaryCrossEntropy": F.binary_cross_entropy_with_logits,
    "meanSquaredError": F.mse_loss,
}
