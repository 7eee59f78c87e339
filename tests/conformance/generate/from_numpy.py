"""Cases for tensor ops, orders, neighbours and padded graphs, answered by NumPy, SciPy, pandas and PyTorch.

Rounded results are worked out in float64, and integer results that could overflow in Python's integers. Error codes,
padding, and rules that no library follows come from the contract.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy
import tolerance
import torch
import torch.nn.functional as F
from corpus import DTYPES, FLOATS, HALVES, INTEGERS, Approx, Array, Case, Shape, array, main
from draw import Draw, broadcast, resized, segment_ids
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, logsumexp
from tolerance import Groups

NUMPY = f"numpy {np.__version__}"
PANDAS = f"pandas {pd.__version__}"
SCIPY = f"scipy {scipy.__version__}"
TORCH = f"torch {torch.__version__}"

NAN, INF = math.nan, math.inf
NON_FINITE = (NAN, -NAN, INF, -INF)
REALS = ("bool", *INTEGERS, *FLOATS)
EXTREMES = ("min", "max")
EPSILON = tolerance.epsilon("float32")

Options = dict[str, Any]


def ints(values: ArrayLike) -> Array:
    return array(values, "int32")


def wide(x: Array) -> np.ndarray:
    return x.values.astype("float64") if x.dtype in FLOATS else x.values


def tensor(x: Array) -> torch.Tensor:
    return torch.from_numpy(wide(x) if x.dtype in FLOATS else x.values.astype("int64"))


def given(**options: Any) -> Options:
    """Leaves out what is None, so that defaults are tested too."""
    return {key: value for key, value in options.items() if value is not None}


def small(draw: Draw) -> Shape:
    return draw.layout(draw.deal((1, 2, 3)))[0]


def with_limits(draw: Draw, dtype: str, shape: Shape) -> Array:
    """Integers of the whole range, among which are its ends and small numbers."""
    limits = np.iinfo(dtype)
    pool = [limits.min, limits.max, *range(max(limits.min, -3), 4)]
    chosen = draw.rng.random(shape) < 0.4
    return array(np.where(chosen, draw.among(pool, dtype, shape).values, draw.bits(dtype, shape).values), dtype)


def sprinkled(draw: Draw, x: Array, pool: Sequence[float], share: float = 0.2) -> Array:
    chosen = draw.rng.random(x.shape) < share
    return array(np.where(chosen, draw.among(pool, x.dtype, x.shape).values, x.values), x.dtype)


def refused(code: str, calls: list[tuple[str, str, list[Any]]]) -> Iterator[Case]:
    for op, label, args in calls:
        yield Case(op, f"{code}/{label}", "contract", args, code)


# Pointwise functions


def unary(op: str, label: str, x: Array, special: bool = False) -> Case:
    answer = getattr(torch, {"isNaN": "isnan", "isFinite": "isfinite", "not": "logical_not"}.get(op, op))(tensor(x))
    expect: Array | Approx
    if answer.dtype == torch.bool or x.dtype in INTEGERS:
        expect = array(answer.numpy(), "bool" if answer.dtype == torch.bool else x.dtype)
    elif op in ("neg", "abs", "sign", "floor", "ceil", "round"):  # A GPU may lose the sign of a zero.
        expect = tolerance.within(x.dtype, answer.numpy(), 0, exact_on_wasm=True)
    else:
        expect = tolerance.of_pointwise(x.dtype, answer.numpy())
    return Case("unary", f"{op}-{x.dtype}-{label}", TORCH, [x, {"op": op}], expect, special)


def unaries(draw: Draw) -> Iterator[Case]:
    def spread(dtype: str, low: float, high: float) -> Array:
        return array(draw.rng.uniform(low, high, (draw.between(20, 40) | 1,)), dtype)

    halves = (*np.arange(-4.5, 5), 0.49999997, -0.49999997, 2**23 - 0.5, 2**23 + 1, 3e9, -1e20, 0.0)
    for dtype, reach in (("float32", 30), ("float64", 60)):
        for op in ("neg", "abs", "sign"):
            yield unary(op, "values", sprinkled(draw, draw.values(dtype, small(draw)), (0.0,)))
        for op in ("floor", "ceil", "round"):
            yield unary(op, "halves", array([*halves, 2.0**40 + 0.5, *spread(dtype, -9, 9).values], dtype))
        for op in ("sqrt", "rsqrt", "log"):
            yield unary(op, "magnitudes", array(10 ** wide(spread(dtype, -reach, reach)), dtype))
        yield unary("exp", "range", spread(dtype, -80, 80))
        yield unary("log1p", "range", array(np.expm1(wide(spread(dtype, -2, 2)) ** 3), dtype))
        for op in ("sin", "cos"):
            yield unary(op, "far", spread(dtype, -10_000, 10_000))
        for op in ("isNaN", "isFinite"):
            pool = (*NON_FINITE, np.finfo(dtype).max, -0.0)
            yield unary(op, "non-finite", sprinkled(draw, spread(dtype, -9, 9), pool, 0.6))
    for dtype in ("int32", "int64"):
        for op in ("neg", "abs", "sign"):
            yield unary(op, "limits", array([np.iinfo(dtype).min, *with_limits(draw, dtype, (30,)).values], dtype))

    yield unary("sin", "near-roots", array(np.pi * draw.rng.integers(-3000, 3000, 33)))
    yield unary("cos", "long", draw.values("float32", (draw.hub(),)))
    yield unary("log", "near-one", spread("float32", 0.99, 1.01))
    yield unary("sqrt", "zero", array([0, 1, 4]))
    yield unary("not", "odd", draw.bits("bool", (draw.rows(3), 3)))
    yield unary("not", "long", draw.bits("bool", (draw.hub(),)))
    yield unary("exp", "scalar", draw.values("float32", ()))
    yield unary("isNaN", "empty", draw.values("float32", (3, 0)))
    for op in ("sqrt", "rsqrt", "log", "log1p", "exp", "round"):
        yield unary(op, "out-of-domain", array([*NON_FINITE, 0, -1, -2, 200]), special=True)
    flags = Array("bool", np.array([0, 2, 255], "uint8"))
    yield Case("unary", "not-non-zero", "contract", [flags, {"op": "not"}], array([1, 0, 0], "bool"))


BINARIES = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power,
    "minimum": np.minimum, "maximum": np.maximum, "floorDiv": np.floor_divide, "mod": np.mod,
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "and": np.logical_and, "or": np.logical_or,
}  # fmt: skip
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def binary(op: str, label: str, a: Array | float, b: Array | float, special: bool = False) -> Case:
    if op in ("floorDiv", "mod") and isinstance(b, Array):  # A divisor of 0 is an error.
        b = array(np.where(b.values == 0, 1, b.values), b.dtype)
    dtype = next(x.dtype for x in (a, b) if isinstance(x, Array))
    answer = np.asarray(BINARIES[op](*(wide(x if isinstance(x, Array) else array(x, dtype)) for x in (a, b))))
    expect: Array | Approx
    if answer.dtype == bool or dtype in INTEGERS or op in ("minimum", "maximum"):
        expect = array(answer, "bool" if answer.dtype == bool else dtype)
    elif op == "pow":
        expect = tolerance.of_pointwise(dtype, answer)
    else:
        expect = tolerance.of_arithmetic(op, dtype, answer)
    return Case("elementwise", f"{op}-{dtype}-{label}", NUMPY, [a, b, {"op": op}], expect, special)


def binaries(draw: Draw) -> Iterator[Case]:
    def shapes() -> tuple[Shape, Shape]:
        a, b = draw.between(2, 4) * 2 + 1, draw.between(2, 4) * 2 + 1
        pairs = [((a, b), (a, b)), ((a, b), (b,)), ((a, 1), (a, b)), ((a, 1), (1, b)), ((2, 1, b), (a, 1))]
        return pairs[draw.deal(range(len(pairs)))]

    def every_pair(op: str, label: str, pool: Sequence[float], dtype: str) -> Case:
        x = array(draw.rng.permutation(np.array(pool)), dtype)
        return binary(op, label, x.reshape((-1, 1)), x)

    for dtype in ("int32", "int64"):
        limits = np.iinfo(dtype)
        for op in ("add", "sub", "mul", "minimum", "maximum", "floorDiv", "mod"):
            yield binary(op, "limits", *(with_limits(draw, dtype, shape) for shape in shapes()))
        for op in ("floorDiv", "mod"):
            yield every_pair(op, "signs", (limits.min, limits.max, -7, -6, -3, -1, 0, 1, 3, 6, 7), dtype)
        for op in COMPARISONS if dtype == "int32" else ("eq", "lt", "ge"):
            yield every_pair(op, "neighbours", (limits.min, -1, 0, 1, limits.max - 1, limits.max, 2**24 + 1), dtype)
    for op in COMPARISONS:
        yield every_pair(op, "non-finite", (*NON_FINITE, 0.0, -0.0, -2.5, 1, 1 + EPSILON), "float32")
    for op in (*COMPARISONS, "and", "or"):
        yield binary(op, "broadcast", *(draw.bits("bool", shape) for shape in shapes()))
    for op in ("minimum", "maximum"):
        yield every_pair(op, "non-finite", (*NON_FINITE, 0.0, -2.5, 1), "float32")
    for op in ("add", "sub", "mul", "div", "minimum"):
        yield binary(op, "broadcast", *(draw.values("float64", shape) for shape in shapes()))
    yield every_pair("gt", "neighbours", (NAN, 1, 1 + 2**-40, 1e300, INF), "float64")

    for dtype in ("float32", "float64"):
        bases, exponents = (draw.values(dtype, shape) for shape in shapes())
        yield binary("pow", "positive-base", array(abs(bases.values), dtype), exponents)
        yield binary("pow", "whole-exponent", draw.values(dtype, (9, 1)), array(np.arange(-4, 7), dtype))
    yield binary("pow", "zero-base", array(0), array([0, 0.5, 1, 2, 3]))
    yield binary("pow", "large-whole-exponent", array([[-1], [1]]), array([101, 1000, 2**24 - 1, 2**32]))
    yield binary("pow", "out-of-domain", array([-2, 0, NAN, 1, 10]), array([0.5, -1, 0, NAN, 50]), special=True)
    yield binary("div", "by-zero", array([1, -1, 0, INF]), array([0, 0, 0, INF]), special=True)

    x, n = draw.values("float32", (draw.rows(3), 3)), with_limits(draw, "int32", (draw.rows(3),))
    yield binary("pow", "number", x, 2)
    yield binary("pow", "number-base", 2, x)
    yield binary("maximum", "number", x, 0.5)
    yield binary("le", "number-is-float32", array([0.1, 0.2, 0.05]), 0.1)
    yield binary("mod", "number", n, -7)
    yield binary("sub", "number-that-float32-rounds", 2**24 + 1, n)
    yield binary("mul", "number", draw.bits("int64", (7,)), 2**40 + 1)
    yield binary("lt", "long", draw.values("float32", (draw.hub(),)), draw.values("float32", ()))
    yield binary("floorDiv", "long", draw.bits("int32", (draw.between(40, 50), 1)), with_limits(draw, "int32", (53,)))
    yield binary("eq", "scalars", ints(3), ints(3))
    yield binary("and", "empty", draw.bits("bool", (0, 3)), draw.bits("bool", (1, 3)))
    yield binary("add", "rank8", draw.bits("int32", (2, 1) * 4), draw.bits("int32", (1, 2) * 4))
    flags = [Array("bool", np.array(row, "uint8")) for row in ([2, 255, 0], [1, 4, 4])]
    for op in ("eq", "and"):
        yield Case("elementwise", f"{op}-non-zero", "contract", [*flags, {"op": op}], array([1, 1, 0], "bool"))


def wheres(draw: Draw) -> Iterator[Case]:
    def where(label: str, dtype: str, *shapes: Shape) -> Case:
        mask, a, b = map(draw.bits, ("bool", dtype, dtype), shapes)
        answer = array(np.where(mask.values, a.values, b.values), dtype)
        return Case("where", f"{dtype}-{label}", NUMPY, [mask, a, b], answer)

    for dtype in DTYPES:
        a, b = draw.between(1, 3) * 2 + 1, draw.between(1, 3) * 2 + 1
        forms = [((a, b), (a, b), (a, b)), ((a, 1), (a, b), (b,)), ((a, b), (), (a, 1)), ((3, 1, b), (a, 1), (1,))]
        yield where("broadcast", dtype, *forms[draw.deal(range(len(forms)))])
    yield where("long", "uint8", (length := draw.hub(),), (length,), ())
    yield where("scalars", "float32", (), (), ())
    yield where("empty", "int16", (0, 1), (3,), ())
    mask, x = draw.bits("bool", (draw.rows(3),)), draw.bits("int8", (1,))
    yield Case("where", "number", NUMPY, [mask, -5, x], array(np.where(mask.values, -5, x.values), "int8"))
    yield Case("where", "numbers", NUMPY, [mask, 0.5, -INF], array(np.where(mask.values, 0.5, -INF)))


def cast(label: str, x: Array, dtype: str, special: bool = False) -> Case:
    if x.dtype in FLOATS and dtype in INTEGERS:
        limits = np.iinfo(dtype)
        items = [
            0 if math.isnan(item) else int(min(max(item, limits.min), limits.max)) for item in wide(x).ravel().tolist()
        ]
        answer = np.array(items, dtype).reshape(x.shape)
    else:
        answer = x.values.astype("float32") if dtype in HALVES else x.values
    return Case("cast", f"{x.dtype}-to-{dtype}-{label}", NUMPY, [x, dtype], array(answer, dtype), special)


def casts(draw: Draw) -> Iterator[Case]:
    def to_integer(source: str, target: str) -> Case:
        limits = np.iinfo(target)
        ends = [end + step for end in (float(limits.min), float(limits.max)) for step in (-200, -1, -0.5, 0, 0.5, 1)]
        below = np.nextafter(np.float32(limits.max + 1), np.float32(0))
        inside = draw.bits(target, (8,)).values * draw.rng.random(8)
        pool = [*NON_FINITE, *ends, below, -0.0, 0.99, -0.99, 2.5, -2.5, 3.5, 1e30, -1e30, *inside]
        return cast("saturates", array(draw.rng.permutation(pool), source), target)

    def odd() -> Shape:
        return (draw.between(5, 13) | 1, 3)

    for target in INTEGERS:
        yield to_integer("float32", target)
    for source, target in (("float16", "int8"), ("bfloat16", "int32"), ("float64", "int32"), ("float64", "int64")):
        yield to_integer(source, target)

    pairs = [(source, "int32") for source in INTEGERS] + [("int32", target) for target in INTEGERS if target != "int32"]
    pairs += [("int8", "uint32"), ("uint32", "int64"), ("int64", "uint8"), ("uint8", "int8"), ("int16", "uint8")]
    pairs += [("int64", "float64"), ("int32", "float64"), ("int32", "bfloat16"), ("uint8", "float16")]
    for source, target in pairs:
        yield cast("limits", with_limits(draw, source, odd()), target)
    for target in ("bool", "uint8", "int32", "int64", "float16", "float32"):
        yield cast("flags", draw.bits("bool", odd()), target)
    pools = {"int32": (0, 256, 2**16, -1), "int64": (0, 2**32, -(2**63), 1), "uint8": (0, 2, 128)}
    for source, pool in (pools | dict.fromkeys(("float16", "float32"), (*NON_FINITE, 0.0, -0.0, 0.25))).items():
        yield cast("not-zero", draw.among(pool, source, odd()), "bool")

    for source, bits in (("int32", 30), ("uint32", 31), ("int64", 60)):
        half, sign = 2 ** (bits - 24), 1 if source == "uint32" else -1
        pool = [s * (2**bits + steps * half + nudge) for s in (1, sign) for steps in (1, 3) for nudge in (-1, 0, 1)]
        yield cast("ties", array(pool, source), "float32")
    yield cast("through-float32", ints([2**30 + 2**22 + 1, 2**30 + 2**22 + 128]), "bfloat16")
    yield cast("through-float32", array([1 + 2**-11 + 2**-30, 1 + 2**-11 + 2**-20], "float64"), "float16")
    ties = 1 + 2**-24 * draw.rng.integers(0, 64, 33) + draw.rng.choice([0, 2**-50, -(2**-50)], 33)
    yield cast("ties", array([*ties, *-ties[:5], 2 - 2**-25, 0.0, -0.0, 1.7e9 + 0.25], "float64"), "float32")
    for source, target in (HALVES, HALVES[::-1], ("float32", "float64"), ("float16", "float64")):
        yield cast("values", draw.values(source, odd()), target)
    yield cast("extremes", array([*NON_FINITE, 1e300, -1e300, 1e-300, 1e-40], "float64"), "float32", special=True)
    yield cast("overflow", ints([65519, 65520, -70_000]), "float16", special=True)
    yield cast("long", draw.bits("int16", (draw.hub(),)), "int8")
    yield cast("scalar", array(-2.5), "int8")
    yield cast("empty", array(np.zeros((0, 3))), "int64")


def activated(name: str, x: torch.Tensor) -> np.ndarray:
    return getattr(F, name)(x).numpy()


def activations(draw: Draw) -> Iterator[Case]:
    for name in ("gelu", "silu", "softplus"):
        inputs = {
            "values": draw.values("float32", (draw.rows(1), 3)),
            "range": array([0, *(sign * size for size in (1e-4, 0.1, 5, 9, 19, 21, 60, 100, 1e4) for sign in (1, -1))]),
        }
        for label, x in inputs.items():
            expect = tolerance.of_pointwise("float32", activated(name, tensor(x)))
            yield Case("activate", f"{name}-{label}", TORCH, [x, {"activation": name}], expect)


def pointwise_errors(draw: Draw) -> Iterator[Case]:
    x, n, mask = (draw.values(dtype, (draw.between(2, 5), 3)) for dtype in ("float32", "int32", "bool"))
    yield from refused("UNSUPPORTED_DTYPE", [
        ("unary", "integer-sqrt", [n, {"op": "sqrt"}]),
        ("unary", "float-not", [x, {"op": "not"}]),
        ("unary", "float16", [array([1], "float16"), {"op": "neg"}]),
        ("elementwise", "integer-div", [n, n, {"op": "div"}]),
        ("elementwise", "bool-add", [mask, mask, {"op": "add"}]),
        ("elementwise", "integer-and", [n, n, {"op": "and"}]),
        ("elementwise", "two-dtypes", [array([1]), ints([1]), {"op": "add"}]),
        ("where", "integer-mask", [ints([1]), x, x]),
        ("cast", "to-complex", [x, "complex64"]),
    ])  # fmt: skip
    yield from refused("BAD_ARGUMENT", [
        ("unary", "unknown", [x, {"op": "swoosh"}]),
        ("elementwise", "fraction-with-integers", [n, 0.5, {"op": "mul"}]),
        ("activate", "slope-with-gelu", [x, {"activation": "gelu", "slope": 0.5}]),
    ])  # fmt: skip
    yield from refused("SHAPE_MISMATCH", [("where", "no-broadcast", [mask, array([1, 2]), 0])])


# Matrices


def matmuls(draw: Draw) -> Iterator[Case]:
    def matmul(label: str, left: Shape, right: Shape, turn_a: bool = False, turn_b: bool = False) -> Case:
        a, b = draw.values("float32", left), draw.values("float32", right)
        bound = (tolerance.roundings(left[-1]) + 1) * (abs(wide(a)) @ abs(wide(b)))
        operands = [array(x.values.mT) if turn else x for x, turn in ((a, turn_a), (b, turn_b))]
        options = given(transposeA=turn_a or None, transposeB=turn_b or None)
        return Case("matmul", label, NUMPY, [*operands, options], tolerance.within("float32", wide(a) @ wide(b), bound))

    for label, turns in {"plain": (False, False), "a": (True, False), "b": (False, True), "both": (True, True)}.items():
        m, k, n = draw.rng.permutation([3, 5, draw.between(6, 9)]).tolist()
        yield matmul(f"turn-{label}", (m, k), (k, n), *turns)
        yield matmul(f"turn-{label}-broadcast", (2, 1, m, k), (3, k, n), *turns)
    yield matmul("square-turned", (4, 4), (4, 4), True, True)
    yield matmul("tiles", (draw.between(66, 70), 35), (35, draw.between(65, 69)))
    yield matmul("batch", (5, 8, 16), (5, 16, 4))
    yield matmul("one-right-matrix", (3, 4, 7), (7, 33))
    yield matmul("one-left-matrix", (4, 7), (3, 7, 2))
    yield matmul("long-inner", (2, inner := draw.between(1100, 1500)), (inner, 3), turn_a=True)
    yield matmul("outer", (9, 1), (1, 17))
    yield matmul("no-inner", (3, 0), (0, 4))
    yield matmul("no-rows", (0, 3), (3, 4))
    yield matmul("no-batch", (0, 2, 3), (1, 3, 4))


def linears(draw: Draw) -> Iterator[Case]:
    for name in ("gelu", "silu", "softplus"):
        for rows, inputs, outputs in ((draw.between(3, 9), 3, 5), (draw.between(17, 21), 16, 33)):
            x, bias = draw.values("float32", (rows, inputs)), draw.values("float32", (outputs,))
            weight = array(draw.values("float32", (outputs, inputs)).values / (4 * math.sqrt(inputs)))
            operands = [tensor(operand) for operand in (x, weight, bias)]
            answer = activated(name, F.linear(*operands))
            steepest = 1.13  # The greatest slope of these activations.
            bound = steepest * (tolerance.roundings(inputs + 1) + 1) * F.linear(*map(abs, operands)).numpy()
            expect = tolerance.within("float32", answer, bound + tolerance.pointwise_error(answer) / EPSILON)
            yield Case(
                "linear", f"{name}-width{inputs}", TORCH, [x, weight, {"bias": bias, "activation": name}], expect
            )


def layer_norms(draw: Draw) -> Iterator[Case]:
    def layer_norm(label: str, x: Array, parts: Sequence[str] = (), eps: float | None = None) -> Case:
        affine = {part: draw.values("float32", x.shape[-1:]) for part in parts}
        used = 1e-5 if eps is None else eps
        answer = F.layer_norm(tensor(x), x.shape[-1:], eps=used, **{key: tensor(part) for key, part in affine.items()})
        expect = tolerance.of_layer_norm(wide(x), wide(affine.get("weight", array(1))), used, answer.numpy())
        return Case("layerNorm", label, TORCH, [x, affine | given(eps=eps)], expect)

    both = ("weight", "bias")
    for width in (1, 3, 4, 33, 100):
        parts = draw.deal(((), ("weight",), ("bias",), both))
        yield layer_norm(f"width{width}", draw.values("float32", (draw.rows(width), width)), parts)
    for width in (16, 300):
        yield layer_norm(f"far-from-zero-width{width}", array(wide(draw.values("float32", (3, width))) + 3000))
    yield layer_norm("default-eps", array(wide(draw.values("float32", (5, 7))) / 1000))
    yield layer_norm("given-eps", draw.values("float32", (2, 3, 7)), both, eps=0.5)
    yield layer_norm("constant", array(np.full((2, 8), 0.5)), both)
    yield layer_norm("one-long-row", draw.values("float32", (draw.hub(),)))
    yield layer_norm("many-rows", draw.values("float32", (draw.between(270, 330), 5)), both)
    yield layer_norm("no-rows", draw.values("float32", (0, 5)), both)


def matrix_errors(draw: Draw) -> Iterator[Case]:
    def floats(*shape: int) -> Array:
        return draw.values("float32", shape)

    yield from refused("SHAPE_MISMATCH", [
        ("matmul", "inner-size", [floats(2, 3), floats(2, 3)]),
        ("matmul", "vector", [floats(3), floats(3, 2)]),
        ("matmul", "batch", [floats(2, 2, 3), floats(3, 3, 2)]),
        ("layerNorm", "weight", [floats(2, 3), {"weight": floats(2)}]),
    ])  # fmt: skip
    yield from refused("UNSUPPORTED_DTYPE", [
        ("matmul", "integers", [ints([[1]]), ints([[1]])]),
        ("layerNorm", "float16", [array([[1, 2]], "float16")]),
    ])  # fmt: skip


# Moves


def moves(draw: Draw) -> Iterator[Case]:
    def concat(label: str, dtype: str, shape: Shape, axis: int, lengths: Sequence[int]) -> Case:
        xs = [draw.bits(dtype, resized(shape, axis, length)) for length in lengths]
        answer = array(np.concatenate([x.values for x in xs], axis), dtype)
        return Case("concat", f"{dtype}-{label}", NUMPY, [xs, given(axis=axis or None)], answer)

    def sliced(label: str, dtype: str, shape: Shape, axis: int, *ends: int | None) -> Case:
        x, part = draw.bits(dtype, shape), slice(*ends)
        answer = array(x.values[(slice(None),) * (axis % len(shape)) + (part,)], dtype)
        options = given(axis=axis or None, start=part.start, end=part.stop, step=part.step)
        return Case("slice", f"{dtype}-{label}", NUMPY, [x, options], answer)

    def transpose(label: str, dtype: str, shape: Shape, axes: list[int] | None = None) -> Case:
        x = draw.bits(dtype, shape)
        return Case(
            "transpose", f"{dtype}-{label}", NUMPY, [x, given(axes=axes)], array(x.values.transpose(axes), dtype)
        )

    def spread(label: str, dtype: str, shape: Shape, target: Shape) -> Case:
        x = draw.bits(dtype, shape)
        answer = array(np.broadcast_to(x.values, target), dtype)
        return Case("broadcastTo", f"{dtype}-{label}", NUMPY, [x, list(target)], answer)

    for dtype in ("bool", "int8", "float16", "float32", "int64", "float64", "complex128"):
        yield concat("parts", dtype, *draw.layout(draw.deal((1, 2, 3))), draw.rng.permutation([1, 3, 0, 5, 2]).tolist())
        yield sliced("stepped", dtype, *draw.layout(), draw.between(1, 2), -1, draw.deal((1, 2, 3)))
        shape = tuple(draw.rng.permutation([3, 5, 2, 1])[: draw.deal((3, 4))].tolist())
        yield transpose("axes", dtype, shape, np.roll(np.arange(len(shape)), draw.deal((1, -1))).tolist())
        yield spread("middle", dtype, (3, 1, draw.deal((1, 3))), (draw.between(1, 3), 3, 5, 3))

    yield concat("odd-columns", "uint8", (draw.rows(3), 1), 1, (3, 1, 5))
    yield concat("many", "uint16", (3, 1), -1, [draw.between(1, 3) for _ in range(20)])
    yield concat("one", "int32", (4, 3), 0, (4,))
    yield concat("long", "uint8", (1,), 0, (draw.hub(), 1, 1001))
    yield concat("empty", "float32", (0, 1), 1, (2, 3))
    yield Case("concat", "numbers", NUMPY, [[[2**24 + 1], ints([5, 6]), [7]]], ints([2**24 + 1, 5, 6, 7]))

    ends = {
        "whole": (None, None), "from-back": (-3, None), "to-zero": (None, 0), "clamped": (-99, 99), "crossed": (5, 2),
        "past-the-end": (99, None), "one-step": (1, None, 99),
    }  # fmt: skip
    for label, parts in ends.items():
        yield sliced(label, draw.deal(("uint8", "bfloat16", "float32")), *draw.layout(2), *parts)
    yield sliced("long", "int8", (draw.hub(),), 0, 1, None)

    yield transpose("reversed", "uint16", (3, 5, 7))
    yield transpose("tiles", "float32", (draw.between(33, 39), draw.between(65, 69)))
    yield transpose("tiles", "uint8", (draw.between(65, 69), 35))
    yield transpose("heads", "float32", (2, 5, 3, 4), [0, 2, 1, 3])
    yield transpose("rank8", "int16", (2, 1, 2, 3, 1, 2, 2, 2), draw.rng.permutation(8).tolist())
    yield transpose("scalar", "int32", ())
    yield transpose("empty", "float32", (0, 3))

    yield spread("scalar", "int16", (), (3, 5))
    yield spread("scalar-to-scalar", "float32", (), ())
    yield spread("long", "uint8", (3,), (draw.between(900, 1100) | 1, 3))
    yield spread("to-empty", "float32", (1, 3), (0, 3))


def move_errors(draw: Draw) -> Iterator[Case]:
    x = draw.values("float32", (2, draw.between(3, 5)))
    yield from refused("SHAPE_MISMATCH", [
        ("concat", "width", [[x, array([[1, 2]])]]),
        ("concat", "rank", [[x, array(x.values[0])]]),
        ("broadcastTo", "no-broadcast", [x, [2, 7]]),
        ("broadcastTo", "lower-rank", [array([[1, 2]]), [2]]),
    ])  # fmt: skip
    yield from refused("UNSUPPORTED_DTYPE", [("concat", "two-dtypes", [[array([1]), ints([1])]])])
    yield from refused("BAD_ARGUMENT", [
        ("concat", "nothing", [[]]),
        ("slice", "step0", [x, {"step": 0}]),
        ("transpose", "repeated-axis", [x, {"axes": [0, 0]}]),
    ])  # fmt: skip


# Reductions


def fold(members: np.ndarray, options: Options) -> Any:
    """One group's value, or None where it is empty. A float sum is taken in order, at the precision of its terms."""
    reduce, correction = options.get("reduce", "sum"), options.get("correction", 1)
    if len(members) == 0:
        return None
    if reduce in EXTREMES:
        return None if (at := winner(members, options)) < 0 else members[at]
    if reduce == "mean" and members.dtype.kind != "f":
        return sum(members.tolist()) // len(members)
    if reduce == "sum" or members.dtype.kind != "f":
        return (np.add if reduce == "sum" else np.multiply).accumulate(members, dtype=members.dtype)[-1]
    exact = members.astype("float64")
    if reduce in ("var", "std"):
        return getattr(np, reduce)(exact, ddof=correction) if len(members) > correction else 0
    return logsumexp(exact) if reduce == "logsumexp" else getattr(np, reduce)(exact)


def winner(members: np.ndarray, options: Options) -> int:
    """NumPy takes the first NaN, and the first among equals."""
    kept = np.flatnonzero(members == members) if options.get("nan") == "ignore" else np.arange(len(members))
    return int(kept[getattr(np, f"arg{options['reduce']}")(members[kept])]) if len(kept) else -1


def reduced(dtype: str, terms: np.ndarray, groups: Groups, options: Options, term_error: int = 0) -> Array | Approx:
    reduce = options.get("reduce", "sum")
    fill = options.get("fill", {"prod": 1, "logsumexp": -INF}.get(reduce, 0))
    values = [fold(terms[groups.slots == slot], options) for slot in range(math.prod(groups.shape))]
    answer = np.array([fill if value is None else value for value in values], "float64" if dtype in FLOATS else "int64")
    correction = options.get("correction", 1)
    return tolerance.of_reduce(
        reduce, dtype, answer.reshape(groups.shape), terms, groups, correction=correction, term_error=term_error
    )


def winners(terms: np.ndarray, groups: Groups, names: np.ndarray, options: Options) -> Array:
    """The entry of `names`, which has the shape of `terms`, for each group's winner."""
    members = [groups.slots == slot for slot in range(math.prod(groups.shape))]
    return ints([np.append(names[chosen], -1)[winner(terms[chosen], options)] for chosen in members]).reshape(
        groups.shape
    )


def lines(shape: Shape, axis: int | None) -> Groups:
    """The groups of a reduction that keeps its dimensions."""
    if axis is None:
        return Groups(np.zeros(shape, "int64"), (1,) * len(shape))
    return Groups.along(np.zeros(shape, "int64"), axis, resized(shape, axis, 1))


def along(op: str, label: str, x: Array, **wanted: Any) -> Case:
    options = given(**wanted)
    axis = options.get("axis")
    groups = lines(x.shape, axis)
    shape = groups.shape if options.get("keepDims") else np.empty(groups.shape).squeeze(axis).shape
    expect: Any = reduced(x.dtype, x.widened(), groups, options).reshape(shape)
    if op == "reduceArg":
        names = np.arange(x.values.size).reshape(x.shape) if axis is None else np.indices(x.shape)[axis]
        expect = {"values": expect, "arg": winners(x.widened(), groups, names, options).reshape(shape)}
    return Case(op, f"{options.get('reduce', 'default')}-{x.dtype}-{label}", NUMPY, [x, options], expect)


def reductions(draw: Draw) -> Iterator[Case]:
    def any_axis(label: str, reduce: str, dtype: str) -> Case:
        (shape, axis), keep = draw.layout(), draw.deal((None, True, False))
        return along("reduce", label, draw.operands(reduce, dtype, shape), reduce=reduce, axis=axis, keepDims=keep)

    folds = ("sum", "mean", "prod", *EXTREMES)
    for reduce in (*folds, "var", "std", "logsumexp"):
        yield any_axis("axis", reduce, "float32")
        yield along("reduce", "whole", draw.operands(reduce, "float32", small(draw)), reduce=reduce)
    for dtype in (*INTEGERS, *HALVES, "float64"):
        yield any_axis("axis", draw.deal(folds), dtype)
    for reduce in ("sum", "prod"):
        yield along("reduce", "rows", draw.operands(reduce, "bool", (draw.rows(3), 3)), reduce=reduce, axis=1)

    def floats(*shape: int) -> Array:
        return draw.values("float32", shape)

    yield along("reduce", "long", floats(draw.hub()))
    yield along("reduce", "long-columns", draw.values("float16", (draw.hub(), 2)), reduce="mean", axis=0)
    yield along("reduce", "many-rows", draw.bits("int8", (draw.between(900, 1100) | 1, 3)), axis=-1)
    yield along("reduce", "whole-kept", floats(3, 2, 5), keepDims=True)
    yield along("reduce", "scalar", floats(), reduce="mean")
    yield along("reduce", "far-from-zero", array(wide(floats(3, 33)) + 10_000), reduce="var", axis=1, correction=0)
    yield along("reduce", "far-from-zero", array(wide(floats(draw.hub())) + 3000), reduce="std")
    yield along("reduce", "too-few", floats(3, 1), reduce="var", axis=1)
    yield along("reduce", "large", array(wide(floats(5, 3)) + [-1000, 0, 1000]), reduce="logsumexp", axis=0)
    yield along("reduce", "masked", array([[-INF, -INF], [-INF, 2]]), reduce="logsumexp", axis=1)
    for reduce, fill in (("mean", None), ("prod", None), ("logsumexp", None), ("max", -1.5)):
        yield along("reduce", "empty-axis", floats(3, 0), reduce=reduce, axis=1, fill=fill)
    yield along("reduce", "empty-whole", ints(np.zeros((0, 3))))
    yield along("reduce", "no-groups", floats(0, 3), axis=1)

    holes = array([[NAN] * 5, [-INF] * 5, [INF] * 5, *sprinkled(draw, floats(9, 5), NON_FINITE).values])
    for op in ("reduce", "reduceArg"):
        yield along(op, "nan", holes, reduce=draw.deal(EXTREMES), axis=1)
        yield along(op, "ignore-nan", holes, reduce=draw.deal(EXTREMES), axis=1, nan="ignore", fill=9)
    for dtype in ("uint8", "int16", "uint32", "int64", "float16", "float32", "float64"):
        (shape, axis), keep = draw.layout(), draw.deal((None, True))
        yield along("reduceArg", "ties", draw.ties(dtype, shape), reduce=draw.deal(EXTREMES), axis=axis, keepDims=keep)
    yield along("reduceArg", "flat", floats(3, 5, 4), reduce="min")
    yield along("reduceArg", "long-ties", array(draw.rng.integers(-300, 300, draw.hub()), "int16"), reduce="max")
    yield along("reduceArg", "signed-zeros", draw.among((0.0, -0.0), "float32", (9, 3)), reduce="max", axis=1)
    yield along("reduceArg", "lowest", ints([[-(2**31)] * 3]), reduce="max", axis=1)
    yield along("reduceArg", "scalar", floats(), reduce="max")
    yield along("reduceArg", "empty-axis", floats(0, 3), reduce="min", axis=0)


def exact_means(draw: Draw) -> Iterator[Case]:
    """Sums that do not fit in 64 bits."""
    top, options = 2**63 - 1, {"reduce": "mean"}
    rows = [[top] * 3, [-top - 1] * 3, [top, top, top - 1], [-top - 1, -top, -top], [top, top, -top - 1], [-1, 0, 0]]
    yield along("reduce", "limits", array(rows, "int64"), reduce="mean", axis=1)
    yield along("reduce", "long", array(draw.bits("int64", (1201,)).values & top, "int64"), reduce="mean")

    src = array((draw.bits("int64", (draw.rows(2), 2)).values & top) * [1, -1], "int64")
    length, offsets = src.shape[0], draw.offsets(src.shape[0])
    index, size = segment_ids(offsets, length), len(offsets) - 1
    expect = reduced("int64", src.values, Groups.along(broadcast(index, src.shape, 0), 0, (size, 2)), options)
    yield Case("segmentReduce", "mean-int64", NUMPY, [src, ints(offsets), options], expect)
    order = draw.rng.permutation(length)
    args = [array(src.values[order], "int64"), ints(index[order]), options | {"size": size}]
    yield Case("scatter", "mean-int64", NUMPY, args, expect)
    args = [array([top, top - 4], "int64"), [0, 0], options | {"base": array([top, -top], "int64")}]
    yield Case("scatter", "mean-int64-base", "contract", args, array([top - 2, -top], "int64"))


def softmaxes(draw: Draw) -> Iterator[Case]:
    def softmax(label: str, x: Array, axis: int | None = None, log: bool | None = None) -> Case:
        used = -1 if axis is None else axis
        masked = (wide(x) == -INF).all(used, keepdims=True)
        logs = np.where(masked, -INF, log_softmax(wide(x), used))
        expect = tolerance.of_softmax(x, logs if log else np.exp(logs), lines(x.shape, used), bool(log))
        return Case("softmax", f"{'log-' * bool(log)}{x.dtype}-{label}", SCIPY, [x, given(axis=axis, log=log)], expect)

    for dtype in FLOATS:
        shape, axis = draw.layout(3)
        yield softmax("axis", draw.values(dtype, shape), axis, draw.deal((None, True)))
    for log in (None, True):
        yield softmax(
            "large-scores", array(wide(draw.values("float32", (3, 33))) * 8 + [[-1000], [0], [1000]]), log=log
        )
        yield softmax("masked", array([[-INF, -INF, -INF], [-INF, 3, 3]]), log=log)
    yield softmax("columns", draw.values("float32", (7, 5)), 0)
    yield softmax("long", draw.values("float32", (draw.hub(),)))
    yield softmax("no-rows", draw.values("float32", (0, 3)))


def scans(draw: Draw) -> Iterator[Case]:
    def scan(label: str, x: Array, axis: int = 0, offsets: np.ndarray | None = None, **wanted: Any) -> Case:
        reduce = wanted.get("reduce", "sum")

        def running(ufunc: np.ufunc, terms: np.ndarray, exclusive: bool = False) -> np.ndarray:
            parts = np.split(np.moveaxis(terms, axis, 0), [] if offsets is None else offsets[1:-1])
            if exclusive:
                parts = [np.concatenate([np.zeros_like(part[:1]), part[:-1]]) for part in parts]
            return np.moveaxis(np.concatenate([ufunc.accumulate(part) for part in parts]), 0, axis)

        answer = running({"sum": np.add, "min": np.minimum, "max": np.maximum}[reduce], wide(x), "exclusive" in wanted)
        expect: Array | Approx = array(answer, x.dtype)
        if reduce == "sum" and x.dtype in FLOATS:
            steps = tolerance.roundings(running(np.add, np.ones(x.shape)))
            expect = tolerance.within(x.dtype, answer, steps * running(np.add, abs(wide(x))))
        options = wanted | given(axis=axis or None, offsets=None if offsets is None else draw.typed(offsets))
        return Case("scan", f"{reduce}-{x.dtype}-{label}", NUMPY, [x, options], expect)

    kinds: dict[str, Options] = {"inclusive": {}, "exclusive": {"exclusive": True}}
    kinds |= {f"running-{reduce}": {"reduce": reduce} for reduce in EXTREMES}
    for label, wanted in kinds.items():
        for dtype in ("float32", "int32"):
            shape, axis = draw.layout()
            yield scan(label, draw.values(dtype, shape), axis, **wanted)
            shape, axis = draw.layout()
            yield scan(f"{label}-segments", draw.values(dtype, shape), axis, draw.offsets(shape[axis]), **wanted)
    for dtype in ("float64", "int64"):
        yield scan("rows", draw.values(dtype, (draw.rows(3), 3)))
    yield scan("long", draw.values("float32", (draw.hub(),)))
    length = draw.hub()
    cuts = np.sort([0, 256, 256, 257, 1024, *draw.positions(600, (20,)), length])
    yield scan("long-segments", draw.bits("int32", (length,)), 0, cuts, exclusive=True)
    yield scan("small-after-large", array([3e9, 5e9, *draw.values("float32", (9,)).values]), 0, np.array([0, 2, 11]))
    for reduce in EXTREMES:
        x = array([1, NAN, 5, -5, -INF, 2, INF, 3, NAN, 4])
        yield scan("non-finite", x, 0, np.array([0, 4, 6, 9, 10]), reduce=reduce)
    yield scan("no-rows", draw.values("float32", (0, 3)))


def reduce_errors(draw: Draw) -> Iterator[Case]:
    n = draw.between(3, 9)
    x, whole = draw.values("float32", (n, 2)), draw.bits("int32", (n, 2))
    yield from refused("BAD_ARGUMENT", [
        ("reduce", "replace", [x, {"reduce": "replace"}]),
        ("reduce", "no-such-axis", [x, {"axis": 2}]),
        ("reduceArg", "sum", [x, {"reduce": "sum"}]),
        ("scan", "exclusive-max", [x, {"reduce": "max", "exclusive": True}]),
        ("scan", "mean", [x, {"reduce": "mean"}]),
    ])  # fmt: skip
    yield from refused("UNSUPPORTED_DTYPE", [
        ("reduce", "integer-std", [whole, {"reduce": "std"}]),
        ("softmax", "integers", [whole]),
        ("scan", "bool", [array([1, 0], "bool"), {}]),
    ])  # fmt: skip
    yield from refused("BAD_OFFSETS", [
        ("scan", "falling", [x, {"offsets": ints([0, 2, 1, n])}]),
        ("scan", "early-end", [x, {"offsets": ints([0, n - 1])}]),
    ])  # fmt: skip


# Order and keys


def keys(draw: Draw, dtype: str, shape: Shape) -> Array:
    """Many ties, among values of the whole range."""
    if dtype == "bool":
        return draw.bits(dtype, shape)
    tied = draw.ties(dtype, shape).values
    if dtype in INTEGERS:
        return array(np.where(draw.rng.random(shape) < 0.6, tied, with_limits(draw, dtype, shape).values), dtype)
    mixed = array(np.where(draw.rng.random(shape) < 0.6, tied, draw.values(dtype, shape).values), dtype)
    return sprinkled(draw, mixed, (*NON_FINITE, 0.0, -0.0, 0.0, -0.0), 0.3)


def ranked(x: Array, descending: bool | None, axis: int = -1) -> np.ndarray:
    return torch.sort(tensor(x), stable=True, dim=axis, descending=bool(descending)).indices.numpy()


def sorts(draw: Draw) -> Iterator[Case]:
    def first(x: Array, axis: int | None, descending: bool | None, k: int | None = None) -> dict[str, Array]:
        used = -1 if axis is None else axis
        arg = np.take(ranked(x, descending, used), np.arange(x.shape[used] if k is None else k), used)
        return {"values": array(np.take_along_axis(x.values, arg, used), x.dtype), "arg": ints(arg)}

    def sort(label: str, x: Array, axis: int | None = None, descending: bool | None = None) -> Case:
        options = given(axis=axis, descending=descending)
        return Case("sort", f"{x.dtype}-{label}", TORCH, [x, options], first(x, axis, descending))

    def top(label: str, x: Array, k: int, axis: int | None = None, largest: bool | None = None) -> Case:
        options = given(k=k, axis=axis, largest=largest)
        return Case("topK", f"{x.dtype}-{label}", TORCH, [x, options], first(x, axis, largest is not False, k))

    for dtype in REALS:
        shape, axis = draw.layout(draw.deal((1, 2, 3)))
        yield sort("axis", keys(draw, dtype, shape), axis, draw.deal((None, True)))
    for label, descending in (("ascending", False), ("descending", True)):
        for dtype in ("float32", "int64"):
            yield sort(label, keys(draw, dtype, (3, 41)), descending=descending)
    yield sort("long", keys(draw, "float32", (draw.hub(),)))
    yield sort("long-rows", keys(draw, "int16", (3, draw.between(600, 700) | 1)), descending=True)
    yield sort("many-rows", keys(draw, "uint8", (draw.between(300, 400) | 1, 3)))
    yield sort("neighbours", array(-1 - EPSILON * draw.rng.permutation(33)))
    yield sort("one", keys(draw, "float32", (3, 1)))
    yield sort("empty", keys(draw, "float32", (3, 0)))

    for dtype in ("int8", "uint32", "int64", "bfloat16", "float32", "float64"):
        shape, axis = draw.layout(draw.deal((2, 3)))
        yield top("axis", keys(draw, dtype, shape), draw.between(2, 6), axis, draw.deal((None, False)))
    for label, k in (("none", 0), ("one", 1), ("all", 13)):
        yield top(label, keys(draw, "float32", (3, 13)), k)
    yield top("smallest", keys(draw, "float32", (3, 21)), 19, largest=False)
    yield top("long", array(draw.rng.integers(-300, 300, draw.hub()), "float16"), 301, largest=True)


def counted(draw: Draw) -> Iterator[Case]:
    def padded(rows: np.ndarray, length: int, fill: int) -> np.ndarray:
        return np.concatenate([rows, np.full((length - len(rows), *rows.shape[1:]), fill, rows.dtype)])

    def unique(label: str, x: Array) -> Case:
        values, inverse, counts = np.unique(x.values, axis=0, return_inverse=True, return_counts=True)
        n = x.shape[0]
        expect = {"values": array(padded(values, n, 0), x.dtype), "counts": ints(padded(counts, n, 0))}
        expect |= {"inverse": ints(inverse.reshape(n)), "count": ints(len(values))}
        return Case("unique", f"{x.dtype}-{label}", NUMPY, [x], expect)

    def nonzero(label: str, mask: ArrayLike) -> Case:
        x, index = array(mask, "bool"), np.flatnonzero(mask)
        return Case(
            "nonzero", label, NUMPY, [x], {"index": ints(padded(index, x.values.size, -1)), "count": ints(len(index))}
        )

    for dtype in ("bool", *INTEGERS):
        yield unique("keys", keys(draw, dtype, (draw.between(21, 61) | 1,)))
    for dtype, width in (("int32", 3), ("int8", 3), ("int64", 2), ("uint32", 1), ("bool", 5)):
        rows = keys(draw, dtype, (17, width)).values
        yield unique(f"rows-width{width}", array(rows[draw.positions(17, (41,))], dtype))
    yield unique("voxels", array(draw.rng.integers(-4, 4, (draw.between(1100, 1300), 3)), "int16"))
    yield unique("all-distinct", ints(draw.rng.permutation(33) - 16))
    yield unique("all-equal", ints([-7] * 9))
    yield unique("empty", ints([]))
    yield unique("no-rows", ints(np.zeros((0, 3))))

    masks = {"rank3": (3, 5, 3), "long": (draw.hub(),), "empty": (0, 3)}
    for label, shape in masks.items():
        yield nonzero(label, draw.rng.random(shape) < 0.3)
    for label, mask in {"none": [0] * 7, "all": [1] * 9, "scalar": 1}.items():
        yield nonzero(label, mask)


def grouped(draw: Draw) -> Iterator[Case]:
    def index_of(length: int, bounds: str = "error", sized: bool = True) -> tuple[Array, np.ndarray, int, Options]:
        """An index, what it means, the number of groups, and the options that say so."""
        size = draw.between(4, 9)
        written, index = draw.bounded(draw.groups(size, (length,)), size, bounds)
        options = given(size=size if sized else None, bounds=None if bounds == "error" else bounds)
        return written, index, size if sized else int(index.max(initial=-1)) + 1, options

    def group_by(
        label: str, length: int, dtype: str | None, descending: bool | None = None, sized: bool = True
    ) -> Case:
        written, index, size, options = index_of(length, sized=sized)
        by = keys(draw, dtype, (length,)) if dtype else None
        order = ranked(by, descending) if by else np.arange(length)
        offsets = np.cumulative_sum(np.bincount(index, minlength=size), include_initial=True)
        expect = {"order": ints(order[np.argsort(index[order], kind="stable")]), "offsets": ints(offsets)}
        return Case("groupBy", label, NUMPY, [written, options | given(by=by, descending=descending)], expect)

    def top(label: str, src: Array, k: int, bounds: str = "error", sized: bool = True, **wanted: Any) -> Case:
        written, index, size, options = index_of(src.shape[0], bounds, sized)
        order, arg = ranked(src, wanted.get("largest", True)), np.full((size, k), -1)
        for group in range(size):
            best = order[index[order] == group][:k]
            arg[group, : len(best)] = best
        values = np.append(src.values, array(wanted.get("fill", 0), src.dtype).values)[arg]
        expect = {"values": array(values, src.dtype), "arg": ints(arg)}
        return Case("scatterTopK", f"{src.dtype}-{label}", TORCH, [src, written, options | wanted | {"k": k}], expect)

    def quantile(label: str, src: Array, q: float, bounds: str = "error", sized: bool = True, **wanted: Any) -> Case:
        written, index, size, options = index_of(src.shape[0], bounds, sized)
        answer, bound = np.full(size + 1, float(wanted.get("fill", 0))), np.zeros(size + 1)
        for group, members in pd.Series(wide(src)).groupby(index):
            if members.hasnans and "nan" not in wanted:
                answer[group] = NAN
            elif members.count():  # The position q · (n - 1) is rounded too.
                widest_gap = np.diff(np.sort(members.dropna())).max(initial=0)
                answer[group], bound[group] = (
                    members.quantile(q),
                    4 * members.abs().max() + 2 * len(members) * widest_gap,
                )
        expect = tolerance.within(src.dtype, answer[:size], bound[:size])
        args = [src, written, options | wanted | {"q": q}]
        return Case("scatterQuantile", f"{src.dtype}-{label}", PANDAS, args, expect)

    def floats(length: int = 41, dtype: str = "float32") -> Array:
        return draw.values(dtype, (length,))

    counts = {
        "sized": (41, "error", True), "implied-size": (41, "error", False), "wrap": (41, "wrap", True),
        "skip": (41, "skip", True), "hub": (draw.hub(), "error", True), "no-index": (0, "error", True),
        "no-index-no-size": (0, "error", False),
    }  # fmt: skip
    for label, form in counts.items():
        written, index, size, options = index_of(*form)
        yield Case("bincount", label, NUMPY, [written, options], ints(np.bincount(index, minlength=size)[:size]))
    index = draw.positions(1500, (900,))
    yield Case("bincount", "many-groups", NUMPY, [array(index, "uint16")], ints(np.bincount(index)))

    yield group_by("input-order", 41, None)
    yield group_by("implied-size", 41, None, sized=False)
    yield group_by("no-index", 0, None)
    yield group_by("hub", draw.hub(), "int16", descending=True)
    yield group_by("by-float32-descending", 61, "float32", descending=True)
    for dtype in ("uint8", "int32", "int64", "float16", "float32", "float64"):
        yield group_by(f"by-{dtype}", 61, dtype)

    for dtype in ("int8", "int32", "int64", "float16", "float32", "float64"):
        yield top("ties", keys(draw, dtype, (31,)), draw.between(3, 7), largest=draw.deal((True, False)))
    yield top("implied-size", floats(), 1, sized=False)
    yield top("fill", keys(draw, "float32", (13,)), 15, fill=-INF)
    for bounds in ("wrap", "skip"):
        yield top(bounds, floats(), 3, bounds)
    yield top("hub", array(draw.rng.integers(-300, 300, draw.hub()), "int16"), 33)
    yield top("no-rows", floats(0), 2, fill=7)

    for q in (0, 0.1, 0.5, 0.75, 0.999, 1):
        yield quantile(f"q{q}", floats(), q, sized=draw.deal((True, False)))
    for bounds in ("wrap", "skip"):
        yield quantile(bounds, floats(), 0.5, bounds, fill=-1.5)
    yield quantile("ties", draw.ties("float32", (41,)), 0.3)
    yield quantile("few", floats(5), 0.5)
    yield quantile("values", floats(dtype="float64"), 0.3)
    yield quantile("nan", array([NAN, *floats().values]), 0.25)
    yield quantile("ignore-nan", sprinkled(draw, floats(), (NAN, -NAN), 0.4), 0.6, nan="ignore")
    yield quantile("only-nan", array([NAN] * 9), 0.5, nan="ignore", fill=9)
    yield quantile("hub", floats(draw.hub()), 0.9)
    yield quantile("no-rows", floats(0), 0.5)


def order_errors(draw: Draw) -> Iterator[Case]:
    n = draw.between(3, 9)
    x, index = draw.values("float32", (n,)), ints(np.arange(n))
    yield from refused("BAD_ARGUMENT", [
        ("topK", "k-past-length", [x, {"k": n + 1}]),
        ("topK", "no-k", [x, {}]),
        ("groupBy", "descending-without-by", [index, {"descending": True}]),
        ("scatterTopK", "negative-k", [x, index, {"k": -1}]),
        ("scatterQuantile", "q-past-one", [x, index, {"q": 50}]),
    ])  # fmt: skip
    yield from refused("UNSUPPORTED_DTYPE", [
        ("sort", "complex", [array([1, 2], "complex64")]),
        ("unique", "floats", [x]),
        ("nonzero", "integers", [index]),
        ("scatterQuantile", "integers", [index, index, {"q": 0.5}]),
    ])  # fmt: skip
    yield from refused("SHAPE_MISMATCH", [
        ("unique", "rank3", [ints(np.zeros((2, 2, 2)))]),
        ("bincount", "2d-index", [ints([[0, 1]])]),
        ("groupBy", "short-by", [index, {"by": array([1])}]),
        ("scatterTopK", "2d-src", [x.reshape((n, 1)), index, {"k": 1}]),
    ])  # fmt: skip
    yield from refused("INDEX_OUT_OF_RANGE", [
        ("bincount", "negative", [ints([0, -1])]),
        ("groupBy", "past-size", [index, {"size": n - 1}]),
        ("scatterTopK", "past-size", [x, index, {"k": 1, "size": n - 1}]),
        ("scatterQuantile", "past-size", [x, index, {"q": 0.5, "size": n - 1}]),
    ])  # fmt: skip


# Neighbours


def search(label: str, points: Array, k: int, **wanted: Any) -> Case | None:
    """None where rounding could change the answer. Small whole coordinates have exact squared distances."""
    queries, radius = wanted.get("queries", points), wanted.get("radius", INF)
    distances = cdist(wide(queries), wide(points))
    distances[~np.isfinite(distances)] = INF
    if "batch" in wanted:
        distances[wanted.get("queryBatch", wanted["batch"]).values[:, None] != wanted["batch"].values] = INF
    if "queries" not in wanted and not wanted.get("includeSelf"):
        np.fill_diagonal(distances, INF)
    distances = np.pad(distances, ((0, 0), (0, k + 1)), constant_values=INF)
    index = np.argsort(distances, axis=1, kind="stable")[:, : k + 1]
    nearest = np.take_along_axis(distances, index, 1)

    steps = tolerance.roundings(points.shape[1]) + 8
    coordinates = np.concatenate([points.values, queries.values])
    if not all(item.is_integer() and abs(item) < 100 for item in coordinates[np.isfinite(coordinates)].tolist()):
        margin = 4 * steps * EPSILON * nearest
        if (np.diff(nearest) < margin[:, :-1]).any() or (abs(nearest - radius) < margin).any():
            return None
    found = nearest[:, :k] < radius
    distance = np.where(found, nearest[:, :k], INF)
    expect = {
        "index": ints(np.where(found, index[:, :k], -1)),
        "distance": tolerance.within("float32", distance, steps * distance),
    }
    return Case("nearest", f"d{points.shape[1]}-{label}", SCIPY, [points, {"k": k} | wanted], expect)


def neighbours(draw: Draw) -> Iterator[Case]:
    def cloud(kind: str, n: int, d: int) -> Array:
        if kind == "lattice":
            return array(draw.rng.integers(-3, 4, (n, d)) if d <= 3 else draw.rng.integers(0, 2, (n, d)))
        points = draw.rng.normal(size=(n, d))
        if kind == "clustered":  # Clusters of very different sizes, and one outlier.
            cluster = draw.positions(4, (n,))
            points = draw.rng.normal(size=(4, d))[cluster] * 3 + points * 0.1 ** cluster[:, None]
            points[-1] = 500
        elif kind == "far-from-zero":
            points += 2000
        elif kind == "flat":
            points[:, 1:] = 0.5
        elif kind == "non-finite":
            return sprinkled(draw, array(points), NON_FINITE, 0.2 / d)
        return array(points)

    def clouds(n: int, numbers: Sequence[int]) -> Array:
        return draw.typed(np.sort(draw.rng.choice(numbers, n)))

    def nearest(label: str, kind: str, n: int, d: int, k: int, queries: int | None = None, **wanted: Any) -> Case:
        while True:
            asked = {} if queries is None else {"queries": cloud(kind, queries, d)}
            if case := search(f"{kind}-{label}", cloud(kind, n, d), k, **asked, **wanted):
                return case

    for d, radius in ((1, 0.125), (2, 0.5), (3, 1), (16, 4.5), (64, 10)):
        n = draw.between(30, 50)
        yield nearest("self", "random", n, d, draw.between(2, 6))
        yield nearest("queries-radius", "random", n, d, 5, queries=13, radius=radius)
        yield nearest("ties", "lattice", n, d, 7, includeSelf=draw.deal((True, False)))
    for d in (2, 3, 16):
        yield nearest("batch", "random", 41, d, 4, batch=clouds(41, (0, 0, 0, 0, 1, 3, 3, 3, 3, 3, 6)))
        yield nearest(
            "batch-queries", "lattice", 41, d, 4, 15, batch=clouds(41, (1, 2, 4)), queryBatch=clouds(15, range(6))
        )
        yield nearest("on-the-radius", "lattice", 33, d, 12 if d <= 3 else 28, radius=2 if d < 3 else 3)
    for d in (3, 16):
        yield nearest("self", "non-finite", 31, d, 4, includeSelf=True)
        yield nearest("queries", "non-finite", 9, d, 9, queries=21)
        yield nearest("self", "far-from-zero", 41, d, 3)
        yield nearest("fewer-than-k", "random", 5, d, 8)
    yield nearest("long", "clustered", draw.between(2100, 2400), 3, 3)
    yield nearest("radius", "clustered", 301, 2, 4, radius=0.03125)
    yield nearest("queries", "clustered", 501, 3, 8, queries=41)
    yield nearest("self", "flat", 101, 3, 3)
    yield nearest("long-ties", "lattice", draw.between(1100, 1300), 2, 40, queries=21)
    yield nearest("long", "random", 301, 16, 2)
    yield nearest("k128", "random", 201, 3, 128, queries=5)
    yield nearest("k128", "lattice", 140, 16, 128, queries=3)
    yield nearest("one-point", "random", 1, 3, 1)
    yield nearest("no-points", "random", 0, 3, 2)
    yield nearest("no-points-for-queries", "random", 0, 2, 2, queries=3)
    yield nearest("no-queries", "random", 5, 3, 2, queries=0)
    fixed = [
        search("all-equal", array(np.full((70, 3), 2)), 3),
        search("distant-queries", cloud("lattice", 41, 3), 3, queries=array([[90, 0, 0], [-60, 70, -80]])),
    ]
    yield from filter(None, fixed)


def nearest_errors(draw: Draw) -> Iterator[Case]:
    points, batch, one = draw.values("float32", (4, 3)), ints([0, 0, 1, 1]), {"k": 1}
    yield from refused("BAD_ARGUMENT", [
        ("nearest", "k-past-128", [points, {"k": 129}]),
        ("nearest", "batch-without-query-batch", [points, one | {"queries": points, "batch": batch}]),
        ("nearest", "include-self-with-queries", [points, one | {"queries": points, "includeSelf": True}]),
    ])  # fmt: skip
    yield from refused("SHAPE_MISMATCH", [
        ("nearest", "query-width", [points, one | {"queries": array([[1, 2]])}]),
        ("nearest", "short-batch", [points, one | {"batch": ints([0])}]),
    ])  # fmt: skip
    yield from refused("BAD_OFFSETS", [("nearest", "falling-batch", [points, one | {"batch": ints([0, 1, 0, 1])}])])
    yield from refused("UNSUPPORTED_DTYPE", [("nearest", "integers", [ints([[1], [2]]), one])])


# Graphs


@dataclass(frozen=True)
class Edges:
    """A GraphSpec and its meaning. A padding edge runs from the spare node `sources` to the spare node `targets`."""

    spec: dict[str, Any]
    src: np.ndarray
    dst: np.ndarray
    sources: int
    targets: int

    @property
    def real(self) -> np.ndarray:
        return self.dst < self.targets

    def groups(self, shape: Shape) -> Groups:
        return Groups.along(broadcast(self.dst, shape, 0), 0, (self.targets, *shape[1:]))

    def where_real(self, per_edge: ArrayLike, padding: float) -> np.ndarray:
        return np.where(broadcast(self.real, np.shape(per_edge), 0), per_edge, padding)

    def values(self, draw: Draw, dtype: str, feature: Shape) -> Array:
        """Per-edge inputs, with NaN in the padding."""
        x = draw.values(dtype, (len(self.src), *feature))
        return array(self.where_real(x.values, NAN), dtype) if dtype in FLOATS else x


def edges_of(draw: Draw, form: str, sources: int, targets: int, k: int = 5) -> Edges:
    """`form` is "whole", "neighbors", "skip", "neighbors-skip" or "all-padding"."""
    count = targets * k
    src, dst = draw.positions(sources, (count,)), draw.groups(targets, (count,))
    sizes = {"numNodes": sources} if sources == targets else {"numSrc": sources, "numDst": targets}
    spec = sizes | ({"bounds": "skip"} if form.endswith("skip") else {})
    if form == "whole":
        spec = draw.graph(src, dst, sources, targets)
    elif form == "skip":
        (starts, src), (ends, dst) = draw.bounded(src, sources, "skip"), draw.bounded(dst, targets, "skip")
        both = {"edgeIndex": array([starts.values.astype("int64"), ends.values.astype("int64")], "int64")}
        spec |= both if draw.deal(("pair", "pair", "edgeIndex")) == "edgeIndex" else {"src": starts, "dst": ends}
    elif form == "neighbors-skip":
        (table, src), dst = draw.bounded(src, sources, "skip"), np.arange(count) // k
        spec["neighbors"] = table.reshape((targets, k))
    else:
        dst = np.repeat(np.arange(targets), k)
        holes = (draw.rng.random(count) < 0.3) | (dst == draw.between(0, targets - 1)) | (form == "all-padding")
        spec["neighbors"] = draw.typed(np.where(holes, -1, src).reshape(targets, k))
        src = np.where(holes, sources, src)
    real = (src < sources) & (dst < targets)
    return Edges(spec, np.where(real, src, sources), np.where(real, dst, targets), sources, targets)


def some_edges(draw: Draw, form: str) -> Edges:
    sources = draw.between(4, 9)
    return edges_of(draw, form, sources, sources + draw.deal((0, 0, 2, -1)))


def rows_of(x: Array, nodes: np.ndarray) -> np.ndarray:
    """The spare node's row is made of ones."""
    return np.concatenate([x.widened(), np.ones((1, *x.shape[1:]), x.widened().dtype)])[nodes]


def messages(edges: Edges, x: Array | None, edge: Array | None, combine: str) -> np.ndarray:
    if edge is None:
        assert x is not None
        return rows_of(x, edges.src)
    if x is None:
        return edge.widened()
    weights = edge.widened().reshape(edge.shape + (1,) * (len(x.shape) - len(edge.shape)))
    return BINARIES[combine](rows_of(x, edges.src), weights)


def aggregate(op: str, label: str, edges: Edges, x: Array | None, edge: Array | None = None, **options: Any) -> Case:
    dtype = next(part.dtype for part in (x, edge) if part)
    terms = messages(edges, x, edge, options.get("combine", "mul"))
    groups = edges.groups(terms.shape)
    expect: Any = reduced(dtype, terms, groups, options, term_error=tolerance.DIVISION if x and edge else 0)
    if op == "aggregateArg":
        names = {"arg": np.arange(len(edges.src)), "argNode": edges.src}
        found = {key: winners(terms, groups, broadcast(name, terms.shape, 0), options) for key, name in names.items()}
        expect = {"values": expect} | found
    label = f"{options.get('reduce', 'sum')}-{dtype}-{label}"
    return Case(op, label, NUMPY, [edges.spec, x, options | given(edge=edge)], expect)


def integer_aggregates(draw: Draw) -> Iterator[Case]:
    def nodes(edges: Edges) -> Array:
        return with_limits(draw, "int32", (edges.sources, draw.deal((1, 3, 4, 7))))

    for reduce in ("sum", "mean", *EXTREMES):
        edges = some_edges(draw, "whole")
        yield aggregate("aggregate", "nodes", edges, nodes(edges), reduce=reduce)
    for combine, reduce in (("mul", "sum"), ("add", "min"), ("sub", "mean")):
        edges = some_edges(draw, "whole")
        weights = edges.values(draw, "int32", ())
        yield aggregate("aggregate", f"{combine}-wraps", edges, nodes(edges), weights, reduce=reduce, combine=combine)
    edges = some_edges(draw, "whole")
    yield aggregate("aggregate", "edges-alone", edges, None, edges.values(draw, "int32", (3,)), reduce="mean", fill=-7)
    yield aggregate(
        "aggregate", "labels", edges, ints(2**24 + draw.rng.permutation(edges.sources)), reduce="min", fill=2**31 - 1
    )
    for reduce in EXTREMES:
        yield aggregate("aggregateArg", "ties", edges, draw.ties("int32", (edges.sources, 3)), reduce=reduce)
    distances, lengths = ints(draw.positions(9, (edges.sources,))), ints(draw.positions(5, edges.src.shape))
    yield aggregate("aggregateArg", "shortest-path", edges, distances, lengths, reduce="min", combine="add")
    edges = edges_of(draw, "whole", 9, 9, draw.hub() // 9)
    yield aggregate("aggregate", "hub", edges, with_limits(draw, "int32", (9, 2)), reduce="mean")

    x, spec = ints([1, 2]), {"src": ints([0]), "dst": ints([1]), "numNodes": 2}
    yield from refused("UNSUPPORTED_DTYPE", [
        ("aggregate", "integer-div", [spec, x, {"edge": ints([2]), "combine": "div"}]),
        ("aggregate", "int64", [spec, array([1, 2], "int64")]),
        ("edgeApply", "int32", [spec, x, x, {"op": "add"}]),
    ])  # fmt: skip


def padded_aggregates(draw: Draw) -> Iterator[Case]:
    def nodes(edges: Edges, *feature: int, dtype: str = "float32") -> Array:
        return draw.values(dtype, (edges.sources, *(feature or (draw.deal((1, 3, 4, 16)),))))

    for form in ("neighbors", "skip"):
        for reduce in ("sum", "mean", *EXTREMES):
            edges = some_edges(draw, form)
            weights = edges.values(draw, "float32", ()) if draw.deal(("weights", "none")) == "weights" else None
            yield aggregate("aggregate", form, edges, nodes(edges), weights, reduce=reduce)
        edges = some_edges(draw, form)
        alone = edges.values(draw, "float32", (3,))
        yield aggregate("aggregate", f"{form}-edges-alone", edges, None, alone, reduce="mean", fill=7)
        yield aggregate("aggregateArg", f"{form}-edges-alone", edges, None, alone, reduce=draw.deal(EXTREMES))
        ties = draw.ties("float32", (edges.sources, 3))
        yield aggregate("aggregateArg", f"{form}-ties", edges, ties, reduce=draw.deal(EXTREMES))
        yield aggregate("aggregate", form, edges, nodes(edges, dtype="int32"), reduce="mean")
    for combine, dtype in (("mul", "float32"), ("add", "float16"), ("sub", "float64"), ("div", "float32")):
        edges = some_edges(draw, "neighbors-skip")
        x, heads = nodes(edges, 2, 3, dtype=dtype), edges.values(draw, dtype, (2, 1))
        yield aggregate("aggregate", f"heads-{combine}", edges, x, heads, combine=combine)
    edges = some_edges(draw, "all-padding")
    yield aggregate("aggregateArg", "all-padding", edges, nodes(edges), reduce="max", fill=-1.5)
    edges = edges_of(draw, "neighbors", 4, 4, k=0)
    yield aggregate("aggregate", "no-neighbors", edges, nodes(edges))
    edges = edges_of(draw, "neighbors", 100, draw.between(300, 340), k=7)
    yield aggregate("aggregate", "long-neighbors", edges, nodes(edges, 2), reduce="mean")
    edges = edges_of(draw, "skip", 9, 9, draw.hub() // 9)
    yield aggregate("aggregate", "hub-skip", edges, nodes(edges, 2), reduce="mean")
    spec = {"neighbors": ints([[-1, 1], [-1, -1]]), "numNodes": 2}
    yield Case("aggregate", "unsent-nan", "contract", [spec, array([NAN, 3])], array([3, 0]))


def padded_edge_ops(draw: Draw) -> Iterator[Case]:
    forms = ("neighbors", "skip", "neighbors-skip")
    for op in ("add", "sub", "mul", "div", "dot"):
        edges = some_edges(draw, draw.deal(forms))
        a, b = (draw.values("float32", (n, 2, 3)) for n in (edges.sources, edges.targets))
        terms = BINARIES.get(op, np.multiply)(rows_of(a, edges.src).astype("float64"), rows_of(b, edges.dst))
        terms = edges.where_real(terms, 0)
        expect = tolerance.of_arithmetic(op, "float32", terms)
        if op == "dot":
            expect = tolerance.within("float32", terms.sum(-1), (tolerance.roundings(3) + 1) * abs(terms).sum(-1))
        yield Case("edgeApply", op, NUMPY, [edges.spec, a, b, {"op": op}], expect)

    for form, dtype in zip((*forms, "all-padding"), ("float32", "float32", "float16", "float32")):
        edges = some_edges(draw, form)
        scores = edges.values(draw, dtype, draw.deal(((), (3,), (2, 2))))
        answer = np.zeros(scores.shape)
        for node in np.unique(edges.dst[edges.real]):
            answer[edges.dst == node] = np.exp(log_softmax(wide(scores)[edges.dst == node], 0))
        expect = tolerance.of_softmax(scores, answer, edges.groups(scores.shape))
        yield Case("edgeSoftmax", f"{dtype}-{form}", SCIPY, [edges.spec, scores], expect)

    for by in ("dst", "src", "symmetric"):
        for label in ("weighted", "unweighted"):
            nodes = draw.between(5, 9)
            edges = edges_of(draw, draw.deal(forms), nodes, nodes)
            weights = array(abs(edges.values(draw, "float32", ()).values)) if label == "weighted" else None
            terms = edges.where_real(wide(weights) if weights else np.ones(len(edges.src)), 0)
            into, out = (np.bincount(ends, terms, nodes + 1) for ends in (edges.dst, edges.src))
            divisors = {
                "dst": into[edges.dst],
                "src": out[edges.src],
                "symmetric": np.sqrt(into[edges.src] * into[edges.dst]),
            }
            answer = np.where(divisors[by] > 0, terms / divisors[by], 0)
            expect = tolerance.of_normalize("float32", answer, (edges.src if by == "src" else edges.dst)[edges.real])
            yield Case("edgeNormalize", f"{by}-{label}", NUMPY, [edges.spec, weights, {"by": by}], expect)


def padded_relations(draw: Draw) -> Iterator[Case]:
    targets, width = draw.between(5, 8), 3
    parts = {"a": edges_of(draw, "neighbors", 4, targets, 2), "b": edges_of(draw, "skip", 9, targets, 3)}
    links = [{"graph": edges.spec, "srcType": kind, "dstType": "d"} for kind, edges in parts.items()]
    nodes = {kind: draw.values("float32", (edges.sources, width)) for kind, edges in parts.items()}
    weights = {kind: edges.values(draw, "float32", (width,)) for kind, edges in parts.items()}
    weighted = [link | {"edge": weights[link["srcType"]]} for link in links]
    dst = np.concatenate([edges.dst for edges in parts.values()])
    groups = Groups.along(broadcast(dst, (len(dst), width), 0), 0, (targets, width))

    terms = np.concatenate([messages(edges, nodes[kind], weights[kind], "mul") for kind, edges in parts.items()])
    for options in ({"reduce": "sum"}, {"reduce": "mean"}):
        expect = reduced("float32", terms, groups, options, term_error=1)
        yield Case("aggregateHetero", options["reduce"], NUMPY, [weighted, nodes, options], {"d": expect})

    names = {
        "arg": np.concatenate([np.arange(len(edges.src)) for edges in parts.values()]),
        "argNode": np.concatenate([edges.src for edges in parts.values()]),
        "argRelation": np.repeat([0, 1], [len(edges.src) for edges in parts.values()]),
    }
    options, terms = {"reduce": "max"}, np.concatenate([edge.values for edge in weights.values()])
    found = {key: winners(terms, groups, broadcast(name, terms.shape, 0), options) for key, name in names.items()}
    values = {"values": reduced("float32", terms, groups, options)}
    yield Case("aggregateHeteroArg", "edges-alone", NUMPY, [weighted, None, options], {"d": values | found})

    grad = draw.values("float32", (targets, width))

    def routed(key: str, relation: int, size: int) -> Array | Approx:
        index = np.where(found["argRelation"].values == relation, found[key].values, size)
        return reduced("float32", grad.values, Groups.along(index, 0, (size, width)), {})

    args = [links, {"d": grad}, {"d": {key: found[key] for key in ("arg", "argRelation")}}]
    yield Case(
        "heteroEdgeBackward",
        "padded",
        NUMPY,
        args,
        [routed("arg", r, len(e.src)) for r, e in enumerate(parts.values())],
    )
    args = [links, {"d": grad}, {"d": {key: found[key] for key in ("argNode", "argRelation")}}]
    by_type = {kind: routed("argNode", r, edges.sources) for r, (kind, edges) in enumerate(parts.items())}
    yield Case("heteroNodeBackward", "padded", NUMPY, args, by_type)


def padding_errors(draw: Draw) -> Iterator[Case]:
    x, two = draw.values("float32", (2, 3)), {"numNodes": 2}
    yield from refused("INDEX_OUT_OF_RANGE", [
        ("aggregate", "neighbor-past-the-end", [two | {"neighbors": ints([[1], [2]])}, x]),
        ("aggregate", "neighbor-below-minus-one", [two | {"neighbors": ints([[1], [-2]])}, x]),
        ("aggregate", "minus-one-without-skip", [two | {"src": ints([0, -1]), "dst": ints([1, 1])}, x]),
    ])  # fmt: skip
    yield from refused("SHAPE_MISMATCH", [
        ("aggregate", "neighbor-rows", [two | {"neighbors": ints([[1], [0], [0]])}, x]),
        ("edgeSoftmax", "padding-keeps-its-number", [two | {"neighbors": ints([[1], [-1]])}, array([1])]),
    ])  # fmt: skip
    yield from refused(
        "BAD_ARGUMENT", [("aggregate", "wrap", [two | {"neighbors": ints([[1], [0]]), "bounds": "wrap"}, x])]
    )


FILES = {
    "pointwise": (unaries, binaries, wheres, casts, activations, pointwise_errors),
    "matrix": (matmuls, linears, layer_norms, matrix_errors),
    "shape": (moves, move_errors),
    "reduce": (reductions, exact_means, softmaxes, scans, integer_aggregates, reduce_errors),
    "order": (sorts, counted, grouped, order_errors),
    "nearest": (neighbours, nearest_errors),
    "padding": (padded_aggregates, padded_edge_ops, padded_relations, padding_errors),
}


def generate(seed: int) -> Iterator[Case]:
    torch.set_num_threads(1)
    for family, makers in FILES.items():
        for make in makers:
            yield from (replace(case, family=family) for case in make(Draw(seed)))


if __name__ == "__main__":
    main("numpy", generate)
