"""Gradient cases as data: how they are written, run in torch, and given a tolerance."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from autograd_forward import METHODS, OPS, TRAIN
from corpus import Array, Shape, array, encode, leaves
from draw import Draw
from numpy.typing import ArrayLike

Node = dict[str, Any]
Named = tuple[str, Node]

TORCH = f"torch {torch.__version__}"
# Ten times what the contract allows one pointwise function, since a gradient chains and sums several.
TOLERANCE = 1e-4
# A case is given at least this many times the error that torch makes on it in float32.
HEADROOM = 20


@dataclass(frozen=True)
class Wrt:
    """An argument to differentiate by."""

    name: str
    value: Array


def wrt(name: str, values: ArrayLike) -> Wrt:
    return Wrt(name, array(values))


def ints(values: ArrayLike) -> Array:
    return array(values, "int32")


def ref(name: str) -> Node:
    return {"ref": name}


def op(name: str, *args: Any) -> Node:
    return {"op": name, "args": list(args)}


def method(name: str, *args: Any) -> Node:
    return {"method": name, "args": list(args)}


def train(name: str, *args: Any) -> Node:
    return {"train": name, "args": list(args)}


def block(result: Any, **steps: Any) -> Node:
    return {"steps": [[name, step] for name, step in steps.items()], "result": result}


class Values(Draw):
    def positive(self, *shape: int) -> np.ndarray:
        """Between 0.5 and 2, and no two close together, so that rounding decides no order."""
        count = int(np.prod(shape))
        places = self.rng.permutation(count) + self.rng.uniform(0.25, 0.75, count)
        return (0.5 + 1.5 * places / max(count, 1)).reshape(shape)

    def signed(self, *shape: int) -> np.ndarray:
        return self.positive(*shape) * self.rng.choice([-1, 1], shape)

    def tied(self, *shape: int) -> np.ndarray:
        """Two values, whose sums and products are exact."""
        return self.rng.choice(self.rng.choice([-1.5, -0.5, 1, 2], 2, replace=False), shape)

    def wrt(self, name: str, *shape: int) -> Wrt:
        return wrt(name, self.signed(*shape))

    def grouping(self) -> np.ndarray:
        """A shuffled index of 10 entries into 5 groups, one each of 0 to 4 elements."""
        return self.rng.permutation(np.repeat(np.arange(5), self.rng.permutation(5)))

    def segments(self) -> np.ndarray:
        """The offsets of such groups."""
        return np.cumsum([0, *self.rng.permutation(5)])

    def strayed(self, index: np.ndarray, size: int | Shape, bounds: str | None) -> Array:
        """Rewrites a quarter of `index` so that it needs `bounds`."""
        chosen = (self.rng.permutation(index.size) % 4 == 0).reshape(index.shape)
        stray = {None: index, "wrap": index - size, "skip": np.where(index % 2, -1, size)}[bounds]
        return array(np.where(chosen, stray, index), self.deal(("int32", "int32", "int64", "int8")))


def mapped(convert: Callable[[Any], Any], node: Any) -> Any:
    if isinstance(node, dict):
        return {key: mapped(convert, item) for key, item in node.items()}
    return [mapped(convert, item) for item in node] if isinstance(node, list) else convert(node)


def evaluate(node: Any, names: dict[str, Any]) -> Any:
    """What `evaluate` in run-gradients.mjs does, in torch's default dtype."""
    if isinstance(node, Array):
        return torch.tensor(node.values, dtype=torch.get_default_dtype()) if node.dtype == "float32" else node.values
    if isinstance(node, list):
        return [evaluate(item, names) for item in node]
    if not isinstance(node, dict):
        return node
    if "ref" in node:
        return functools.reduce(operator.getitem, node["ref"].split("."), names)
    if "args" in node:
        table, key = next(pair for pair in ((OPS, "op"), (METHODS, "method"), (TRAIN, "train")) if pair[1] in node)
        return table[node[key]](*evaluate(node["args"], names))
    if "steps" in node:
        for name, step in node["steps"]:
            names[name] = evaluate(step, names)
        return evaluate(node["result"], names)
    if "scope" in node:
        return evaluate(node["scope"], names)
    if "grad" in node:
        inputs = {key: x.detach().requires_grad_() for key, x in evaluate(node["inputs"], names).items()}
        value = evaluate(node["grad"], names | inputs)
        return {"value": value.detach(), "grads": gradients(value, inputs)}
    if "customGrad" in node:
        return custom_grad(node, names)
    return {key: evaluate(item, names) for key, item in node.items()}


def custom_grad(node: Node, names: dict[str, Any]) -> torch.Tensor:
    inner = dict(names)

    class Rule(torch.autograd.Function):
        @staticmethod
        def forward(_: Any, *inputs: torch.Tensor) -> torch.Tensor:
            inner.update(zip(node["inputs"], inputs))
            return evaluate(node["customGrad"], inner)

        @staticmethod
        def backward(_: Any, grad: torch.Tensor) -> tuple[torch.Tensor, ...]:
            return tuple(evaluate(node["backward"], inner | {"grad": grad}))

    return Rule.apply(*evaluate(node["inputs"], names).values())


def gradients(loss: torch.Tensor, inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    if not loss.requires_grad:
        return {name: torch.zeros_like(x) for name, x in inputs.items()}
    return dict(zip(inputs, torch.autograd.grad(loss, list(inputs.values()), materialize_grads=True)))


def answered(run: Callable[[], Node]) -> Node:
    """`run`'s answer in float64, with a tolerance that covers its answer in float32."""
    answers = []
    for dtype in (torch.float32, torch.float64):
        torch.set_default_dtype(dtype)
        answers.append(run())
    narrow, wide = ([x.detach().double() for x in leaves(answer) if torch.is_tensor(x)] for answer in answers)
    errors = [((a - b).abs() / (1 + b.abs())).where(a != b, 0).flatten() for a, b in zip(narrow, wide)]
    error = float(torch.cat([torch.zeros(1), *errors]).max())
    if not error < 1e-4:
        raise ValueError(f"the answer holds NaN or is ill-conditioned: float32 is off by {error}")
    stored = mapped(lambda x: array(x.detach().numpy()) if torch.is_tensor(x) else ints(x), answers[1])
    return {"expect": stored, "tolerance": max(TOLERANCE, float(f"{HEADROOM * error:.1g}"))}


def separated(node: Node) -> tuple[dict[str, Array], Node]:
    """The arguments to differentiate by, and the expression with references in their place."""
    inputs = {item.name: item.value for item in leaves(node) if isinstance(item, Wrt)}
    return inputs, mapped(lambda item: ref(item.name) if isinstance(item, Wrt) else item, node)


def gradient_case(draw: Values, name: str, node: Node, weighted: bool = True) -> Node:
    """Unless `weighted`, the expression's own result is what is differentiated."""
    inputs, expression = separated(node)

    def cotangent_of(result: Any) -> Array | None:
        return array(draw.signed(*result.shape) * result.isfinite().numpy()) if torch.is_tensor(result) else None

    cotangent = mapped(cotangent_of, evaluate(expression, evaluate(inputs, {}))) if weighted else None

    def run() -> Node:
        tensors = {key: x.requires_grad_() for key, x in evaluate(inputs, {}).items()}
        loss = result = evaluate(expression, dict(tensors))
        if weighted:
            pairs = zip(leaves(result), leaves(evaluate(cotangent, {})))
            loss = sum((y.where(y.isfinite(), 0) * weight).sum() for y, weight in pairs if weight is not None)
        return {"result": result, "grads": gradients(loss, tensors)}

    record = {"name": name, "oracle": TORCH, "inputs": inputs, "f": expression}
    return encode(record | ({"cotangent": cotangent} if weighted else {}) | answered(run))


def error_case(name: str, node: Node, code: str) -> Node:
    inputs, expression = separated(node)
    return encode({"name": name, "oracle": "contract", "inputs": inputs, "f": expression, "error": code})
