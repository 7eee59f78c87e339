"""What the state_dict of a new layer looks like."""

from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import torch
from corpus import array
from dealer import Dealer
from oracle import entries_of, module_of
from plans import basic_gnn
from records import written_options
from specs import ATTENDING, PYG, Options, Spec, joined
from torch import Tensor


def new_specs(deal: Dealer) -> Iterator[tuple[str, Spec]]:
    """Widths differ enough that a fan-in taken for a fan-out shows."""

    def sizes(pair: bool = False) -> Options:
        inputs = deal.between(14, 18)
        return {"inChannels": [inputs, deal.between(3, 5)] if pair else inputs, "outChannels": deal.between(6, 8)}

    def inner(inputs: int, outputs: int) -> Spec:
        return Spec("mlp", {"channelList": [inputs, 9, outputs], "norm": None})

    width = {"inChannels": deal.width()}
    steps = [
        ["linear", sizes() | {"outChannels": 5}],
        ["batchNorm", {"inChannels": 5}],
        "relu",
        ["dropout", {"p": 0.5}],
        ["linear", {"inChannels": 5, "outChannels": 9, "bias": False}],
        ["layerNorm", {"inChannels": 9}],
    ]
    yield "sizes", Spec("linear", sizes())
    yield "sizes", Spec("embedding", {"numEmbeddings": deal.between(20, 30), "embeddingDim": deal.width()})
    yield "sizes", Spec("batchNorm", width, style="torch")
    yield "sizes", Spec("layerNorm", width | {"mode": deal.deal(("node", "graph"))})
    yield "sizes", Spec("graphNorm", width)
    yield "list", Spec("mlp", {"channelList": [deal.between(14, 18), 6, 11, 4]})
    norm = deal.deal(("graph_norm", "layer_norm"))
    yield "layers", Spec("mlp", sizes() | {"hiddenChannels": 5, "numLayers": 3, "norm": norm, "plainLast": False})
    yield "steps", Spec("sequential", {"steps": steps})
    for layer in ("gcnConv", "sageConv", "graphConv", "sgConv", *ATTENDING):
        yield "defaults", Spec(layer, sizes())
    yield "no-bias", Spec("gcnConv", sizes() | {"bias": False})
    yield (
        "options",
        Spec(
            "sageConv",
            sizes(True) | {"project": True} | deal.picks("new", rootWeight=(True, False), bias=(True, False)),
        ),
    )
    yield "pair", Spec("graphConv", sizes(True))
    for layer in ATTENDING:
        switch = {"beta" if layer == "transformerConv" else "residual": True}
        yield (
            "options",
            Spec(layer, sizes(True) | {"heads": 3, "edgeDim": 2} | switch | deal.picks("new", concat=(True, False))),
        )
    yield "shared", Spec("gatv2Conv", sizes() | {"heads": 2, "shareWeights": True})
    yield "no-root", Spec("transformerConv", sizes() | {"heads": 2, "rootWeight": False, "bias": False})
    yield "defaults", Spec("ginConv", {"nn": inner(4, 6)})
    yield "eps", Spec("ginConv", {"nn": inner(4, 6), "eps": deal.fraction(0.1, 0.5), "trainEps": True})
    yield "projected", Spec("gineConv", {"nn": inner(12, 6), "edgeDim": 3, "inChannels": 12})
    yield "sizes", Spec("nnConv", {"nn": inner(2, 36), "inChannels": 12, "outChannels": 3})
    yield "network", Spec("edgeConv", {"nn": inner(6, 4)})
    yield "network", Spec("dynamicEdgeConv", {"nn": inner(6, 4), "k": 3})
    yield "defaults", Spec("appnp", {"K": 2, "alpha": 0.1})
    yield "defaults", Spec("lgConv")
    yield "sizes", Spec("rgcnConv", sizes() | {"numRelations": 3})
    yield "bases", Spec("rgcnConv", sizes() | {"numRelations": 7, "numBases": 2})
    yield "blocks", Spec("rgcnConv", {"inChannels": 16, "outChannels": 6, "numRelations": 3, "numBlocks": 2})
    convs = [Spec("sageConv", sizes(True)), Spec("gcnConv", sizes())]
    yield (
        "relations",
        Spec("heteroConv", {"relations": [["user", "rates", "film"], ["user", "follows", "user"]], "conv": convs}),
    )
    for name in ("gcn", "sage", "gat", "gatv2", "gin"):
        yield name, basic_gnn(deal, name)
    yield (
        "sizes",
        Spec(
            "schNet",
            {
                "hiddenChannels": 12,
                "numFilters": 5,
                "numInteractions": 2,
                "numGaussians": 7,
                "cutoff": deal.fraction(3, 6),
            },
        ),
    )


def new_record(label: str, spec: Spec) -> Options:
    """Watches torch's random fills, to learn the last that each entry got."""
    fills: dict[int, tuple[Tensor, Options]] = {}  # Holding the tensor keeps its address from being used again.

    def watching(method: str, describe: Callable[..., Options]) -> Any:
        def fill(tensor: Tensor, *args: float, **options: Any) -> Tensor:
            fills[tensor.data_ptr()] = tensor, describe(*args)
            return original(tensor, *args, **options)

        original = getattr(Tensor, method)
        return patch.object(Tensor, method, fill)

    with watching("uniform_", lambda _, high: {"uniform": high}), watching("normal_", lambda _, std: {"normal": std}):
        (entries, tied), (again, _) = (entries_of(module_of(spec), spec) for _ in range(2))

    def start(key: str) -> Options:
        values = entries[key].detach()
        if torch.equal(values, again[key]):
            return (
                {"constant": values.flatten()[0].item()}
                if len(values.unique()) == 1
                else {"values": array(values.numpy())}
            )
        return fills[values.data_ptr()][1] | ({} if values[0].any() else {"zeroRow": 0})

    prefix = "" if spec.layer in ("basicGnn", "schNet") else "conv1"
    described = {
        joined(prefix, key): {
            "dtype": str(tensor.dtype).removeprefix("torch."),
            "shape": list(tensor.shape),
            "trainable": tensor.requires_grad,
        }
        | start(key)
        for key, tensor in entries.items()
    }
    return {
        "name": f"pyg/{spec.layer}/new+{label}",
        "oracle": PYG,
        "modes": ["new"],
        "layer": spec.layer,
        "prefix": prefix,
        "options": written_options(spec, True),
        "entries": described,
        "tied": {joined(prefix, key): joined(prefix, first) for key, first in tied.items()},
    }
