"""Cases of more than one op, the losses, and what `grad` refuses."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from autograd_format import Named, Node, Values, Wrt, block, ints, method, op, ref, train, wrt
from autograd_ops import graph
from corpus import array


def total(x: Any) -> Node:
    return op("reduce", x)


def mul(a: Any, b: Any) -> Node:
    return op("elementwise", a, b, {"op": "mul"})


def add(a: Any, b: Any) -> Node:
    return op("elementwise", a, b, {"op": "add"})


def tanh(x: Any) -> Node:
    return op("activate", x, {"activation": "tanh"})


def dispose(name: str) -> Node:
    return method("dispose", ref(name))


def arg_backward(grad: Any) -> Node:
    return op("argBackward", grad, ints([[0, 1, -1], [1, 1, 0]]), {"size": 2})


def inner_grad(at: Any) -> Node:
    return {"grad": total(mul(ref("z"), ref("z"))), "inputs": {"z": at}}


def programs(d: Values) -> Iterator[Named]:
    """Each gives one element."""
    x, y, h, g = d.wrt("x", 2, 3), d.wrt("y", 2, 3), ref("h"), ref("g")
    fixed = array(d.signed(2, 3))

    yield "input-used-twice", total(mul(x, x))
    yield "intermediate-used-thrice", block(total(add(mul(h, y), mul(tanh(h), h))), h=mul(x, y))
    yield "one-gradient-for-two-inputs", total(add(x, y))
    doublings = {f"h{i + 1}": mul(add(ref(f"h{i}"), ref(f"h{i}")), 0.5) for i in range(40)}
    yield "forty-diamonds", block(total(ref("h40")), h0=tanh(x), **doublings)
    yield "reshape", total(tanh(op("linear", method("reshape", tanh(x), [-1, 2]), method("reshape", y, [3, 2]))))
    yield "result-of-rank-2", method("reshape", total(mul(x, y)), [1, 1])
    yield "result-is-the-input", block(d.wrt("x"))
    yield "inner-scope", total(mul({"scope": block(mul(h, h), h={"scope": tanh(mul(x, y))})}, y))
    yield "disposed-early", block(total(g), h=tanh(x), g=mul(h, y), _=dispose("h"))
    yield "disposed-after-reshape", block(total(mul(g, g)), h=tanh(x), g=method("reshape", h, [6]), _=dispose("h"))
    yield (
        "disposed-then-storage-reused",
        block(total(add(g, tanh(y))), h=mul(x, y), g=mul(h, h), _=dispose("h"), other=mul(fixed, 7)),
    )
    yield "unused-input", block(total(mul(x, x)), unused=y)
    yield "dead-branch", block(total(tanh(x)), dead=mul(x, y))
    yield "constant-result", block(total(fixed), unused=x)
    yield "stop-gradient", total(mul(mul(x, train("stopGradient", tanh(x))), train("stopGradient", y)))
    yield "through-integers", total(mul(y, op("cast", op("cast", x, "int32"), "float32")))
    yield "computed-mask", total(op("where", op("elementwise", x, y, {"op": "gt"}), mul(x, x), tanh(y)))
    best = op("reduceArg", x, {"reduce": "max", "axis": 1, "keepDims": True})
    picked = op("gatherElements", y, ref("h.arg"), {"axis": 1})
    yield "computed-index", block(total(mul(ref("h.values"), picked)), h=best)
    centred = method("sub", x, method("mean", x, {"axis": 1, "keepDims": True}))
    yield "methods", method("sum", method("sqrt", method("add", method("pow", centred, 2), method("exp", y))))

    nodes, edges = d.wrt("x", 5, 3), graph(d)
    scores = op("edgeApply", edges, h, h, {"op": "dot"})
    attended = op("aggregate", edges, h, {"edge": op("edgeSoftmax", edges, scores)})
    hidden = op("linear", nodes, wrt("weight", d.signed(3, 3) / 4))
    yield "attention-layer", block(train("crossEntropy", attended, ints(d.positions(3, (5,)))), h=hidden)

    rule = {"inputs": {"a": tanh(x), "b": y}, "backward": [mul(ref("grad"), h), mul(ref("grad"), 3)]}
    yield "custom-rule", total(mul({"customGrad": block(mul(h, ref("b")), h=tanh(ref("a"))), **rule}, x))
    rounded = op("cast", op("cast", ref("a"), "int32"), "float32")
    yield (
        "custom-straight-through",
        total(mul({"customGrad": rounded, "inputs": {"a": x}, "backward": [ref("grad")]}, y)),
    )

    yield "no-rule-on-a-dead-branch", block(total(tanh(x)), dead=arg_backward(x))
    yield "no-rule-on-a-constant", total(mul(x, arg_backward(fixed)))
    yield "no-rule-behind-stop-gradient", total(mul(x, train("stopGradient", arg_backward(x))))
    yield "inner-grad-of-a-constant", block(total(mul(x, ref("h.grads.z"))), h=inner_grad(fixed))


def losses(d: Values) -> Iterator[Named]:
    labels, weight = d.rng.permutation(np.arange(6) % 4), array(d.positive(4))
    picked = d.rng.permutation(6) < 4
    mask = array(picked, "bool")
    for label, scale, options in (
        ("plain", 1, {}),
        ("mask", 1, {"mask": mask}),
        ("weight", 1, {"weight": weight}),
        ("mask-and-weight", 1, {"mask": mask, "weight": weight}),
        ("large-logits", 1e4, {}),
        ("huge-logits", 1e30, {"mask": mask}),
    ):
        yield label, train("crossEntropy", wrt("logits", d.signed(6, 4) * scale), d.typed(labels), options)
    unlabelled = ints(np.where(picked, labels, -1))
    yield "mask-hides-bad-labels", train("crossEntropy", d.wrt("logits", 6, 4), unlabelled, {"mask": mask})

    hard = array(d.rng.permutation(8) % 2)
    yield "plain", train("binaryCrossEntropy", d.wrt("logits", 8), hard)
    yield "soft-targets", train("binaryCrossEntropy", d.wrt("logits", 2, 3), wrt("targets", d.positive(2, 3) / 2))
    yield "zero-logits", train("binaryCrossEntropy", wrt("logits", np.zeros(8)), hard)
    yield "large-logits", train("binaryCrossEntropy", wrt("logits", d.signed(8) * 100), hard)
    yield "huge-logits", train("binaryCrossEntropy", wrt("logits", d.signed(8) * 1e30), hard)
    yield "plain", train("meanSquaredError", d.wrt("values", 5), array(d.signed(5)))
    yield "both-vary", train("meanSquaredError", d.wrt("values", 2, 3, 2), d.wrt("targets", 2, 3, 2))


def errors(d: Values) -> Iterator[tuple[str, Node, str]]:
    x, h = d.wrt("x", 2, 3), ref("h")
    relation = {"graph": {"src": ints([0, 1]), "dst": ints([1, 0]), "numNodes": 2}, "srcType": "a", "dstType": "a"}
    zeros = ints(np.zeros((2, 3)))
    arg = ints([[1] * 3, [0] * 3])
    by_node = op("heteroNodeBackward", [relation], {"a": x}, {"a": {"argNode": arg, "argRelation": zeros}})
    by_edge = op("heteroEdgeBackward", [relation], {"a": x}, {"a": {"arg": arg, "argRelation": zeros}})

    yield "no-rule/argBackward", total(arg_backward(tanh(x))), "BAD_ARGUMENT"
    yield "no-rule/beside-a-good-path", total(add(tanh(x), arg_backward(x))), "BAD_ARGUMENT"
    yield "no-rule/heteroNodeBackward", block(total(ref("h.a")), h=by_node), "BAD_ARGUMENT"
    yield "no-rule/heteroEdgeBackward", block(total(ref("h.0")), h=by_edge), "BAD_ARGUMENT"
    for dtype in ("float16", "bfloat16"):
        yield f"no-rule/cast-to-{dtype}", total(op("cast", op("cast", x, dtype), "float32")), "BAD_ARGUMENT"
    yield "no-rule/grad-inside-grad", block(total(ref("h.grads.z")), h=inner_grad(tanh(x))), "BAD_ARGUMENT"
    closure = {"grad": total(mul(ref("z"), x)), "inputs": {"z": array(d.signed(2, 3))}}
    yield "no-rule/grad-that-captures-an-input", block(total(ref("h.grads.z")), h=closure), "BAD_ARGUMENT"

    yield "result/many-elements", tanh(x), "SHAPE_MISMATCH"
    yield "result/integer", op("cast", total(x), "int32"), "UNSUPPORTED_DTYPE"
    yield "result/not-a-tensor", block(1.5, h=tanh(x)), "BAD_ARGUMENT"
    yield "result/disposed", block(h, h=total(x), _=dispose("h")), "DISPOSED"
    yield "input/integer", total(op("cast", Wrt("x", ints([1, 2])), "float32")), "UNSUPPORTED_DTYPE"
    yield "op-throws", total(mul(tanh(x), array(d.signed(4)))), "SHAPE_MISMATCH"
    yield "op-on-a-disposed-tensor", block(total(h), h=tanh(x), _=dispose("h")), "DISPOSED"

    custom = {"customGrad": tanh(ref("a")), "inputs": {"a": x}}
    yield "customGrad/too-few-gradients", total(custom | {"backward": []}), "BAD_ARGUMENT"
    yield "customGrad/wrong-shape", total(custom | {"backward": [total(ref("grad"))]}), "SHAPE_MISMATCH"
    yield "crossEntropy/label-out-of-range", train("crossEntropy", x, ints([0, 3])), "INDEX_OUT_OF_RANGE"
    yield "crossEntropy/too-many-labels", train("crossEntropy", x, ints([0, 1, 2])), "SHAPE_MISMATCH"
    yield "meanSquaredError/shapes-differ", train("meanSquaredError", x, array(d.signed(2, 1))), "SHAPE_MISMATCH"
