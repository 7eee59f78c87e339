"""How a layer, its arguments and a case are described."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
import torch_geometric
from corpus import Array

PYG = f"torch_geometric {torch_geometric.__version__}"
TOLERANCE = 1e-4  # Of an array's largest magnitude, or of 1 if that is more. run-layers.mjs has the same.
MODES = ["fixed", "parameters", "gradients"]

Options = dict[str, Any]
Values = dict[str, np.ndarray]

OMIT: Any = object()  # An option that is left to its default.
ACTIVATIONS = {
    "relu": torch.nn.ReLU,
    "elu": torch.nn.ELU,
    "leakyRelu": torch.nn.LeakyReLU,
    "sigmoid": torch.nn.Sigmoid,
    "tanh": torch.nn.Tanh,
    "gelu": torch.nn.GELU,
    "silu": torch.nn.SiLU,
    "softplus": torch.nn.Softplus,
}
ACTS = (OMIT, None, "leaky_relu", *ACTIVATIONS)
AGGRS = ("add", "sum", "mean", "min", "max")
ATTENDING = ("gatConv", "gatv2Conv", "transformerConv")


@dataclass(frozen=True)
class Spec:
    """A layer. `shown` are the options that its entries show, which a case may leave out."""

    layer: str
    options: Options = field(default_factory=dict)
    shown: Options = field(default_factory=dict)
    style: str = ""  # "torch": torch's module and not PyG's. "to_hetero". "function": a network that the caller writes.

    def __post_init__(self) -> None:
        for name in ("options", "shown"):
            object.__setattr__(self, name, without_omitted(getattr(self, name)))


@dataclass(frozen=True)
class Edges:
    index: np.ndarray  # [2, E], padding included.
    sizes: dict[str, int]
    real: np.ndarray
    form: str


@dataclass(frozen=True)
class Given:
    """An array argument. PyG sees only the `real` rows."""

    values: Array
    real: Any = Ellipsis
    on_host: bool = False
    has_gradient: bool = True


@dataclass(frozen=True)
class Plan:
    label: str
    spec: Spec
    args: list[Any]
    sizes_given: bool | None = None
    attention: bool = False
    training: bool = False
    stored_as: str = "float32"
    scale: float = 1  # Of running statistics.
    rename: Callable[[str], list[str]] | None = None  # From PyG 2.7's key to an older version's.
    dropped: dict[str, Array] = field(default_factory=dict)  # Entries that only the older version has.


def without_omitted(options: Options) -> Options:
    return {key: value for key, value in options.items() if value is not OMIT}


def joined(*parts: Any) -> str:
    return ".".join(str(part) for part in parts if part != "")
