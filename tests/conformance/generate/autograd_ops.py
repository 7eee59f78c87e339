"""One call for each case: every op that has a float32 result, with its options."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from autograd_format import Named, Node, Values, ints, op, wrt
from autograd_forward import ACTIVATIONS
from corpus import Shape, array
from draw import resized

FOLDS = ("sum", "mean", "prod", "min", "max", "replace")
REDUCES = (*FOLDS, "var", "std", "logsumexp")
GRAPH_REDUCES = ("sum", "mean", "min", "max")
COMBINES = ("mul", "add", "sub", "div")
# A shape with 10 along an axis, and that axis.
LAYOUTS = (((10,), None), ((10, 3), None), ((10, 4), 0), ((2, 10), 1), ((3, 10), -1), ((2, 10, 2), -2))


def given(**options: Any) -> Node:
    """Leaves out what is None, so that defaults are tested too."""
    return {key: value for key, value in options.items() if value is not None}


def gathers(d: Values) -> Iterator[Named]:
    for bounds in (None, "wrap", "skip"):
        label, limits = bounds or "repeats", given(bounds=bounds, fill=1.5 if bounds == "skip" else None)
        index = d.strayed(d.grouping(), 5, bounds)
        yield label, op("gather", d.wrt("x", 5, 3), index, limits)
        index = d.strayed(d.positions(4, (2, 6)), 4, bounds)
        yield label, op("gatherElements", d.wrt("x", 2, 4), index, limits | {"axis": -1})
        index = d.strayed(d.positions(2, (8, 2)) + [1, 0], (3, 2), bounds)
        yield label, op("gatherND", d.wrt("x", 3, 2, 2), index, limits)
    yield "middle-axis-2d-index", op("gather", d.wrt("x", 2, 3, 2), ints(d.positions(3, (2, 3))), {"axis": -2})
    yield "0d-index", op("gather", d.wrt("x", 2, 3), ints(d.between(0, 2)), {"axis": 1})
    yield "empty-index", op("gather", d.wrt("x", 3, 2), ints([]))
    yield "index-narrower-than-x", op("gatherElements", d.wrt("x", 3, 4), ints(d.positions(3, (5, 2))))
    yield "batch-dims", op("gatherND", d.wrt("x", 2, 3, 2), ints(d.positions(3, (2, 4, 1))), {"batchDims": 1})
    yield "rows", op("segmentExpand", d.wrt("x", 5, 3), ints(d.segments()), {"size": 10})
    yield "last-axis", op("segmentExpand", d.wrt("x", 2, 5), ints(d.segments()), {"size": 10, "axis": -1})


def reducers(d: Values) -> Iterator[Named]:
    for reduce in REDUCES:
        shape, axis = d.deal(LAYOUTS)
        options = given(reduce=None if reduce == "sum" else reduce, axis=axis)
        yield reduce, op("scatter", d.wrt("src", *shape), d.typed(d.grouping()), options | {"size": 5})
        shape, axis = d.deal(LAYOUTS)
        yield reduce, op("segmentReduce", d.wrt("src", *shape), ints(d.segments()), given(reduce=reduce, axis=axis))
        index, axis = np.stack([d.grouping(), d.grouping()]), d.deal((0, -1))
        index = index if axis else index.T
        options = {"reduce": reduce, "axis": axis, "size": 5}
        yield reduce, op("scatterElements", d.wrt("src", *index.shape), ints(index), options)
        index = ints(np.stack(np.divmod(d.grouping(), 3), -1))
        yield reduce, op("scatterND", d.wrt("src", 10, 2), index, {"reduce": reduce, "shape": [2, 3, 2]})
        if reduce != "replace":
            along = given(axis=d.deal((0, 1, -1)), keepDims=d.deal((None, True)))
            yield reduce, op("reduce", d.wrt("x", 3, 4, 3), along | {"reduce": reduce})
    yield "whole-array", op("reduce", d.wrt("x", 2, 3))
    yield "whole-array-mean-keep-dims", op("reduce", d.wrt("x", 2, 3), {"reduce": "mean", "keepDims": True})
    yield "empty-axis", op("reduce", d.wrt("x", 2, 0), {"reduce": "mean", "axis": 1})
    yield (
        "index-smaller-than-src",
        op("scatterElements", d.wrt("src", 5, 3), ints(d.positions(3, (4, 2))), {"reduce": "mean", "size": 3}),
    )
    for reduce, bounds in (("sum", "wrap"), ("mean", "skip"), ("replace", "skip"), ("max", "wrap"), ("std", "skip")):
        options = {"reduce": reduce, "bounds": bounds, "size": 5, "fill": 2.5}
        yield f"{reduce}-{bounds}", op("scatter", d.wrt("src", 10, 2), d.strayed(d.grouping(), 5, bounds), options)
    for bounds in ("wrap", "skip"):
        options = {"reduce": "mean", "bounds": bounds}
        index = d.strayed(d.positions(3, (6, 2)), 3, bounds)
        yield f"mean-{bounds}", op("scatterElements", d.wrt("src", 6, 2), index, options | {"size": 3})
        index = d.strayed(d.positions(2, (2, 4, 2)), 2, bounds)
        yield f"mean-{bounds}", op("scatterND", d.wrt("src", 2, 4), index, options | {"shape": [2, 2]})


def bases(d: Values) -> Iterator[Named]:
    for reduce in FOLDS:
        for include_self in (None, False):
            label = f"{reduce}-base{'' if include_self is None else '-without-self'}"
            options = given(reduce=reduce, includeSelf=include_self)
            shape, axis = d.deal(LAYOUTS)
            base = given(base=d.wrt("base", *resized(shape, axis or 0, 5)), axis=axis)
            yield label, op("scatter", d.wrt("src", *shape), ints(d.grouping()), options | base)
        options = {"reduce": reduce, "includeSelf": d.deal((True, False)), "base": d.wrt("base", 4, 3)}
        yield f"{reduce}-base", op("scatterElements", d.wrt("src", 6, 2), ints(d.positions(4, (6, 2))), options)
        options |= {"includeSelf": not options["includeSelf"], "base": d.wrt("base", 5, 2)}
        yield f"{reduce}-base", op("scatterND", d.wrt("src", 10, 2), ints(d.grouping()[:, None]), options)
    options = {"reduce": "prod", "base": d.wrt("base", 5, 2)}
    yield "only-base-varies", op("scatter", array(d.signed(10, 2)), ints(d.grouping()), options)


def grouped(d: Values, label: str, values: np.ndarray, options: Node) -> Iterator[Named]:
    """Makes each row of `values` a group, through `scatter`, `segmentReduce` and `reduce`."""
    groups, length = values.shape
    index = np.repeat(np.arange(groups), length)
    order = d.rng.permutation(index.size)
    yield label, op("scatter", wrt("src", values.flatten()[order]), ints(index[order]), options | {"size": groups})
    yield label, op("segmentReduce", wrt("src", values.flatten()), ints(np.arange(groups + 1) * length), options)
    yield label, op("reduce", wrt("x", values), options | {"axis": 1})


def staircase(d: Values, special: float, rows: int) -> np.ndarray:
    """Row i has `special` in i of its 4 places."""
    return np.where(d.rng.permuted(np.tri(rows, 4, -1, bool), axis=1), special, d.signed(rows, 4))


def corners(d: Values) -> Iterator[Named]:
    yield from grouped(d, "prod-zeros", staircase(d, 0, 3), {"reduce": "prod"})
    yield from grouped(d, "max-ties", d.tied(3, 5), {"reduce": "max"})
    yield from grouped(d, "logsumexp-masks", staircase(d, -math.inf, 4), {"reduce": "logsumexp"})
    level = np.stack([np.full(4, d.deal((-1.5, 0.5, 2))), d.signed(4), np.zeros(4)])
    yield from grouped(d, "std-zero-variance", level, {"reduce": "std"})
    for label, values, options in (
        ("var-zero-variance", level, {"reduce": "var"}),
        ("min-ties", d.tied(3, 5), {"reduce": "min"}),
        ("logsumexp-large", d.signed(3, 4) + [[100], [-100], [0]], {"reduce": "logsumexp"}),
        ("logsumexp-all-masked", staircase(d, -math.inf, 5), {"reduce": "logsumexp"}),
        ("max-ignores-nan", staircase(d, math.nan, 5), {"reduce": "max", "nan": "ignore"}),
    ):
        yield next(grouped(d, label, values, options))
    for reduce in ("var", "std"):
        options = {"reduce": reduce, "correction": 0, "size": 5}
        yield f"{reduce}-correction-0", op("scatter", d.wrt("src", 10, 2), ints(d.grouping()), options)
        options = {"reduce": reduce, "correction": 2}
        yield f"{reduce}-correction-2", op("segmentReduce", d.wrt("src", 10, 2), ints(d.segments()), options)
    options = {"reduce": "max", "base": wrt("base", np.ones((5, 2)))}
    src = wrt("src", d.rng.choice([1, 1, 1, 0.5, 2], (10, 2)))
    yield "max-ties-with-base", op("scatter", src, ints(d.grouping()), options)
    options = {"reduce": "prod", "base": wrt("base", d.signed(3) * [0, 0, 1])}
    src = wrt("src", d.signed(6) * [1, 0, 0, 1, 1, 1])
    yield "prod-zeros-in-base", op("scatter", src, ints([0, 1, 2] * 2), options)
    options = {"reduce": "min", "size": 2}
    yield "min-ties", op("scatterElements", wrt("src", d.tied(8, 2)), ints(d.positions(2, (8, 2))), options)


def winners(d: Values) -> Iterator[Named]:
    for label, reduce, values in (("min", "min", d.signed), ("max-ties", "max", d.tied)):
        shape, axis = d.deal(LAYOUTS[1:])
        options = given(reduce=reduce, axis=axis)
        yield label, op("scatterArg", wrt("src", values(*shape)), ints(d.grouping()), options | {"size": 5})
        yield label, op("segmentArg", wrt("src", values(*shape)), ints(d.segments()), options)
        yield label, op("reduceArg", wrt("x", values(*shape)), options)


def softmaxes(d: Values) -> Iterator[Named]:
    for log in (None, True):
        label = "log" if log else "plain"
        shape, axis = d.deal(LAYOUTS)
        options = given(axis=axis, log=log)
        yield label, op("scatterSoftmax", d.wrt("src", *shape), ints(d.grouping()), options | {"size": 5})
        yield label, op("segmentSoftmax", d.wrt("src", *shape), ints(d.segments()), options)
        yield label, op("softmax", d.wrt("x", 2, 3, 4), given(axis=1 if log else None, log=log))
        masked, options = staircase(d, -math.inf, 4), given(log=log)
        yield f"{label}-masks", op("softmax", wrt("x", masked), options)
        index = ints(np.tile(np.arange(4), 4))
        yield f"{label}-masks", op("scatterSoftmax", wrt("src", masked.T.flatten()), index, options | {"size": 4})
        src = wrt("src", staircase(d, -math.inf, 5).flatten())
        yield f"{label}-all-masked", op("segmentSoftmax", src, ints(np.arange(6) * 4), options)
    yield "large", op("softmax", wrt("x", d.signed(2, 4) + [[100], [-100]]))


def orders(d: Values) -> Iterator[Named]:
    yield "last-axis", op("sort", d.wrt("x", 2, 5))
    yield "descending-ties", op("sort", wrt("x", d.tied(6, 2)), {"axis": 0, "descending": True})
    yield "largest-ties", op("topK", wrt("x", d.tied(2, 7)), {"k": 3})
    yield "smallest", op("topK", d.wrt("x", 2, 5, 2), {"k": 2, "axis": 1, "largest": False})
    yield "largest-ties", op("scatterTopK", wrt("src", d.tied(10)), ints(d.grouping()), {"k": 2, "size": 5})
    options = {"k": 3, "size": 5, "largest": False, "bounds": "skip", "fill": -1}
    yield "smallest-skip", op("scatterTopK", d.wrt("src", 10), d.strayed(d.grouping(), 5, "skip"), options)
    for q in (0.3, 0.5, 1):
        yield f"q-{q}", op("scatterQuantile", d.wrt("src", 10), ints(d.grouping()), {"q": q, "size": 5})
    yield "ties", op("scatterQuantile", wrt("src", d.tied(10)), ints(d.grouping()), {"q": 0.25, "size": 5})
    src, index = wrt("src", staircase(d, math.nan, 5).flatten()), ints(np.repeat(np.arange(5), 4))
    yield "ignores-nan", op("scatterQuantile", src, index, {"q": 0.4, "size": 5, "nan": "ignore"})
    yield "sum", op("scan", d.wrt("x", 5, 2))
    yield "sum-segments", op("scan", d.wrt("x", 2, 10), {"axis": -1, "offsets": ints(d.segments())})
    yield "exclusive-segments", op("scan", d.wrt("x", 10, 2), {"exclusive": True, "offsets": ints(d.segments())})
    yield "min-segments", op("scan", d.wrt("x", 10, 2), {"reduce": "min", "offsets": ints(d.segments())})
    yield "max-ties", op("scan", wrt("x", d.tied(2, 7)), {"reduce": "max", "axis": 1})


def neighbours(d: Values) -> Iterator[Named]:
    yield "points", op("nearest", d.wrt("points", 7, 3), {"k": 3})
    yield "queries", op("nearest", d.wrt("points", 6, 2), {"k": 2, "queries": d.wrt("queries", 4, 2)})
    yield "radius", op("nearest", d.wrt("points", 8, 2), {"k": 4, "radius": 2})
    yield "self-at-the-pole", op("nearest", d.wrt("points", 5, 5), {"k": 3, "includeSelf": True})
    yield "twins-at-the-pole", op("nearest", wrt("points", d.signed(4, 3)[[0, 1, 2, 1, 3]]), {"k": 2})
    clouds = {"batch": ints([0, 0, 1, 1, 1, 1]), "queryBatch": ints([0, 1, 1]), "queries": d.wrt("queries", 3, 3)}
    yield "batches", op("nearest", d.wrt("points", 6, 3), {"k": 3, **clouds})


def graph(d: Values, num_src: int = 5) -> Node:
    """10 edges into 5 nodes, of in-degree 0 to 4. One source sends nothing."""
    return d.graph(d.groups(num_src, (10,)), d.grouping(), num_src, 5)


def padded_graph(d: Values, table: bool) -> tuple[Node, np.ndarray]:
    """A graph of 5 nodes and 15 edges, and which of them are padding."""
    padding = d.rng.permutation(15) < 5
    src, dst = d.positions(5, (15,)), d.positions(5, (15,))
    if table:
        return {"neighbors": ints(np.where(padding, -1, src).reshape(5, 3)), "numNodes": 5}, padding
    at_src = np.cumsum(padding) % 2 == 0
    src, dst = np.where(padding & at_src, -1, src), np.where(padding & ~at_src, 5, dst)
    return {"src": ints(src), "dst": ints(dst), "numNodes": 5, "bounds": "skip"}, padding


def aggregates(d: Values) -> Iterator[Named]:
    shapes: tuple[tuple[Shape, Shape], ...] = (((3,), ()), ((4,), (4,)), ((2, 3), (2, 1)), ((2, 2), ()), ((), ()))
    for reduce in GRAPH_REDUCES:
        yield f"{reduce}-nodes", op("aggregate", graph(d), d.wrt("x", 5, 3), {"reduce": reduce})
        yield f"{reduce}-edges", op("aggregate", graph(d), None, {"reduce": reduce, "edge": d.wrt("edge", 10, 2)})
        for combine in COMBINES:
            (features, per_edge), num_src = d.deal(shapes), d.deal((5, 3, 7))
            options = {"reduce": reduce, "combine": combine, "edge": d.wrt("edge", 10, *per_edge)}
            yield f"{reduce}-{combine}", op("aggregate", graph(d, num_src), d.wrt("x", num_src, *features), options)
    yield "attention-heads", op("aggregate", graph(d), d.wrt("x", 5, 2, 4), {"edge": d.wrt("edge", 10, 2, 1)})
    yield "fixed-weights-bipartite", op("aggregate", graph(d, 3), d.wrt("x", 3, 5), {"edge": array(d.signed(10))})
    yield "no-edges", op("aggregate", {"src": ints([]), "dst": ints([]), "numNodes": 2}, d.wrt("x", 2, 2))
    options = {"reduce": "max", "edge": wrt("edge", d.tied(10))}
    yield "max-ties", op("aggregate", graph(d), wrt("x", d.tied(5, 3)), options)
    for reduce, combine, table in (("sum", "mul", True), ("mean", "div", False), ("max", "mul", False)):
        spec, padding = padded_graph(d, table)
        options = {"reduce": reduce, "combine": combine, "edge": wrt("edge", np.where(padding, np.nan, d.signed(15)))}
        yield f"{reduce}-padding", op("aggregate", spec, d.wrt("x", 5, 2), options)
    yield "min-ties", op("aggregateArg", graph(d), wrt("x", d.tied(5, 3)), {"reduce": "min"})
    options = {"reduce": "max", "combine": "sub", "edge": d.wrt("edge", 10, 3)}
    yield "max-sub-bipartite", op("aggregateArg", graph(d, 4), d.wrt("x", 4, 3), options)


def edge_ops(d: Values) -> Iterator[Named]:
    for name in (*COMBINES, "dot"):
        features, num_src = d.deal(((3,), (2, 3))), d.deal((5, 3))
        a, b = d.wrt("a", num_src, *features), d.wrt("b", 5, *features)
        yield name, op("edgeApply", graph(d, num_src), a, b, {"op": name})
    x = d.wrt("x", 5, 4)
    yield "dot-with-itself", op("edgeApply", graph(d), x, x, {"op": "dot"})
    yield "div-padding", op("edgeApply", padded_graph(d, True)[0], d.wrt("a", 5, 2), d.wrt("b", 5, 2), {"op": "div"})

    yield "heads", op("edgeSoftmax", graph(d, 3), d.wrt("scores", 10, 3))
    dst = d.grouping()
    scores = np.where(np.isin(np.arange(10), np.unique(dst, return_index=True)[1]), -np.inf, d.signed(10))
    yield "all-masked", op("edgeSoftmax", d.graph(d.positions(5, (10,)), dst, 5, 5), wrt("scores", scores))
    spec, padding = padded_graph(d, False)
    yield "padding", op("edgeSoftmax", spec, wrt("scores", np.where(padding[:, None], np.nan, d.signed(15, 2))))

    for by in ("dst", "src", "symmetric"):
        src, dst = d.rng.permutation(np.arange(10) % 5), d.rng.permutation(np.arange(10) % 5)
        spec = d.graph(src, dst, 5, 5)
        yield by, op("edgeNormalize", spec, wrt("weights", d.positive(10)), {"by": by})
        weights = np.where((src if by == "src" else dst) == d.between(0, 4), 0, d.positive(10))
        yield f"{by}-zero-degree", op("edgeNormalize", spec, wrt("weights", weights), {"by": by})
    spec, padding = padded_graph(d, True)
    weights = wrt("weights", np.where(padding, np.nan, d.positive(15)))
    yield "symmetric-padding", op("edgeNormalize", spec, weights, {"by": "symmetric"})


def hetero(d: Values) -> Iterator[Named]:
    counts = {"author": 3, "paper": 4, "venue": 2}
    pairs = (("author", "paper"), ("paper", "author"), ("paper", "paper"), ("author", "paper"))
    for name, label, options, per_edge in (
        ("aggregateHetero", "sum-nodes", {}, None),
        ("aggregateHetero", "mean-mul", {"reduce": "mean"}, ()),
        ("aggregateHetero", "min-div", {"reduce": "min", "combine": "div"}, (2,)),
        ("aggregateHetero", "max-edges", {"reduce": "max"}, (2,)),
        ("aggregateHeteroArg", "max-ties", {"reduce": "max"}, None),
        ("aggregateHeteroArg", "min-add", {"reduce": "min", "combine": "add"}, ()),
    ):
        relations = []
        for i, (src, dst) in enumerate(pairs):
            spec = d.graph(d.positions(counts[src], (4,)), d.groups(counts[dst], (4,)), counts[src], counts[dst])
            edge = None if per_edge is None else d.wrt(f"edge{i}", 4, *per_edge)
            relations.append(given(graph=spec, srcType=src, dstType=dst, edge=edge))
        values = (d.tied if "ties" in label else d.signed)(3, 4, 2)
        nodes = {key: wrt(key, values[i, :count]) for i, (key, count) in enumerate(counts.items())}
        yield label, op(name, relations, None if "edges" in label else nodes, options)


def dense(d: Values) -> Iterator[Named]:
    for activation in (None, *ACTIVATIONS):
        rows, inputs, outputs = d.deal(((3, 4, 5), (5, 3, 2), (2, 5, 4)))
        x, weight = d.wrt("x", rows, inputs), wrt("weight", d.signed(outputs, inputs) / 2)
        options = given(activation=activation, slope=0.2 if activation == "leakyRelu" else None)
        yield activation or "bias", op("linear", x, weight, options | {"bias": d.wrt("bias", outputs)})
    yield "no-bias", op("linear", d.wrt("x", 4, 3), d.wrt("weight", 2, 3))
    yield "only-weight-varies", op("linear", array(d.signed(4, 3)), d.wrt("weight", 2, 3), {"activation": "relu"})
    for activation in ACTIVATIONS:
        values = np.concatenate([d.signed(6) * 1.5, d.signed(2) / 10, [-100, -15, 15, 100]])
        yield activation, op("activate", wrt("x", values.reshape(3, 4)), {"activation": activation})
    for activation in ("relu", "elu", "leakyRelu"):
        yield f"{activation}-at-the-kink", op("activate", wrt("x", [0, -0.0, *d.signed(2)]), {"activation": activation})

    for label, a, b, options in (
        ("plain", (2, 3), (3, 4), {}),
        ("transpose-a", (3, 2), (3, 4), {"transposeA": True}),
        ("transpose-b", (2, 3), (4, 3), {"transposeB": True}),
        ("transpose-both", (2, 3, 2), (2, 4, 3), {"transposeA": True, "transposeB": True}),
        ("broadcast-b", (3, 2, 3), (3, 2), {}),
        ("broadcast-both", (2, 1, 2, 3), (3, 2, 3), {"transposeB": True}),
    ):
        yield label, op("matmul", d.wrt("a", *a), d.wrt("b", *b), options)

    yield "plain", op("layerNorm", d.wrt("x", 3, 5))
    yield "affine", op("layerNorm", d.wrt("x", 2, 3, 4), {"weight": d.wrt("weight", 4), "bias": d.wrt("bias", 4)})
    x = wrt("x", [d.signed(4), np.full(4, 1.5)])
    yield "eps-and-level-row", op("layerNorm", x, {"weight": d.wrt("weight", 4), "eps": 0.1})


def pointwise(d: Values) -> Iterator[Named]:
    for name in ("neg", "abs", "sign", "floor", "ceil", "round", "exp", "sin", "cos"):
        yield name, op("unary", d.wrt("x", 2, 3), {"op": name})
    for name in ("sqrt", "rsqrt", "log", "log1p"):
        yield name, op("unary", wrt("x", d.positive(2, 3)), {"op": name})
    yield "abs-at-the-kink", op("unary", wrt("x", [0, -0.0, *d.signed(2)]), {"op": "abs"})

    for name in (*COMBINES, "pow", "minimum", "maximum"):
        first = d.positive if name == "pow" else d.signed
        a, b = d.deal((((2, 1, 3), (4, 1)), ((3, 1), (2, 1, 2))))
        yield f"{name}-both-broadcast", op("elementwise", wrt("a", first(*a)), d.wrt("b", *b), {"op": name})
        a, b = d.deal((((2, 3), (2, 3)), ((), (2, 3)), ((3, 4), (4,)), ((3, 2), ())))
        yield name, op("elementwise", wrt("a", first(*a)), d.wrt("b", *b), {"op": name})
    for name in ("minimum", "maximum"):
        a = d.signed(2, 3)
        yield f"{name}-ties", op("elementwise", wrt("a", a), wrt("b", a[0]), {"op": name})
    yield "div-of-a-number", op("elementwise", 3, d.wrt("b", 4), {"op": "div"})
    yield "pow-negative-base", op("elementwise", wrt("a", [0, *-d.positive(3)]), d.deal((2, 3)), {"op": "pow"})
    yield "pow-zero-at-the-pole", op("elementwise", wrt("a", [0, 0, 0, 2]), wrt("b", [0, 1, 2, 0]), {"op": "pow"})

    mask = array(d.rng.permutation(6).reshape(2, 3) < 3, "bool")
    yield "broadcast", op("where", mask, d.wrt("a", 2, 1, 3), d.wrt("b", 2, 1))
    yield "number", op("where", mask, 0.5, d.wrt("b", 2, 3))
    yield "float32", op("cast", d.wrt("x", 3), "float32")


def moves(d: Values) -> Iterator[Named]:
    a = d.wrt("a", 2, 3)
    yield "repeated-and-fixed", op("concat", [a, array(d.signed(1, 3)), d.wrt("b", 3, 3), a])
    yield "last-axis-and-empty", op("concat", [a, d.wrt("b", 2, 0), d.wrt("c", 2, 2)], {"axis": -1})
    yield "rows", op("slice", d.wrt("x", 5, 2), {"start": d.between(1, 2), "end": -1})
    yield "step", op("slice", d.wrt("x", 2, 8), {"axis": -1, "start": -7, "end": 99, "step": d.between(2, 3)})
    yield "reversed", op("transpose", d.wrt("x", 2, 3, 4))
    yield "rotated", op("transpose", d.wrt("x", 2, 3, 4), {"axes": list(d.deal(((1, 2, 0), (2, 0, 1))))})
    yield "new-and-stretched-axes", op("broadcastTo", d.wrt("x", 3, 1), [2, 3, 4])
    yield "0d", op("broadcastTo", d.wrt("x"), [2, 3])


def op_calls(d: Values) -> Iterator[Named]:
    for family in (gathers, reducers, bases, corners, winners, softmaxes, orders, neighbours):
        yield from family(d)
    for family in (aggregates, edge_ops, hetero, dense, pointwise, moves):
        yield from family(d)
