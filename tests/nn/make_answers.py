"""Writes answers.safetensors and answers.json: what PyG's layers give, for each option, on small awkward graphs.

Usage: python make_answers.py

Needs torch, torch_geometric 2.7 and safetensors.
"""

import itertools
import json
from pathlib import Path

import torch
import torch_geometric
from safetensors.torch import save_file
from torch import nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv

NODES, INPUTS = 11, 6


def make_graphs():
    # Node 0 has two loops, 1 → 2 is there twice, 8 only sends, 9 has only a loop, and 10 is isolated.
    chosen = torch.tensor([[0, 1, 1, 0, 8, 9], [0, 2, 2, 0, 3, 9]])
    edges = torch.cat([chosen, torch.randint(8, (2, 24))], dim=1)
    return {"awkward": edges[:, torch.randperm(edges.size(1))], "edgeless": torch.zeros(2, 0, dtype=torch.long)}


def variants():
    """Yields strew's function and options, and the PyG layer that they must match."""
    for options, kwargs in [
        ({}, {}),
        ({}, {"bias": False}),
        ({"improved": True}, {"improved": True}),
        ({"addSelfLoops": False}, {"add_self_loops": False}),
        ({"normalize": False}, {"normalize": False}),
    ]:
        yield "gcnConv", options, GCNConv(INPUTS, 5, **kwargs), kwargs

    sage = [{"aggr": aggr, "out_channels": n} for aggr, n in itertools.product(["mean", "sum", "max"], [3, 9])]
    sage += [{"out_channels": 4, "bias": b, "root_weight": r} for b, r in itertools.product([True, False], repeat=2)]
    for kwargs in sage:
        yield "sageConv", {"aggr": kwargs["aggr"]} if "aggr" in kwargs else {}, SAGEConv(INPUTS, **kwargs), kwargs

    for options, kwargs in [
        ({}, {}),
        ({}, {"heads": 3}),
        ({}, {"heads": 2, "bias": False}),
        ({"concat": False}, {"concat": False}),
        ({"concat": False}, {"heads": 3, "concat": False}),
        ({"negativeSlope": 0.7}, {"heads": 2, "negative_slope": 0.7}),
        ({"addSelfLoops": False}, {"heads": 2, "add_self_loops": False}),
    ]:
        yield "gatConv", options, GATConv(INPUTS, 5, **kwargs), kwargs

    for kwargs in [{}, {"eps": 0.3}, {"train_eps": True}]:
        network = nn.Sequential(nn.Linear(INPUTS, 7), nn.ReLU(), nn.Linear(7, 4))
        yield "ginConv", {}, GINConv(network, **kwargs), kwargs


@torch.no_grad()
def main():
    torch.manual_seed(0)
    graphs = make_graphs()
    x = torch.randn(NODES, INPUTS)
    tensors, cases = {"x": x}, []
    for name, edges in graphs.items():
        tensors[f"edges/{name}"] = edges.contiguous()
        tensors[f"weights/{name}"] = torch.rand(edges.size(1)) * 3 + 0.1

    stored = [(*variant, torch.float32) for variant in variants()]
    stored += [("gatConv", {}, GATConv(INPUTS, 3, heads=2), {}, t) for t in (torch.half, torch.bfloat16, torch.double)]
    for number, (function, options, layer, kwargs, dtype) in enumerate(stored):
        prefix = f"layers.{number}"
        for parameter in layer.parameters():  # Biases start at zero, which would hide a missing one.
            parameter.copy_(torch.randn_like(parameter).to(dtype))
        tensors |= {f"{prefix}.{key}": value.to(dtype).clone() for key, value in layer.state_dict().items()}
        for graph, weighted in itertools.product(graphs, [False, True] if function == "gcnConv" else [False]):
            extra = [tensors[f"weights/{graph}"]] if weighted else []
            tensors[f"expected/{len(cases)}"] = layer.eval()(x, graphs[graph], *extra).contiguous()
            name = f"{type(layer).__name__} {kwargs} in {dtype} on the {graph} graph{', weighted' * weighted}"
            cases.append(
                dict(name=name, layer=function, prefix=prefix, options=options, graph=graph, weighted=weighted)
            )

    here = Path(__file__).parent
    save_file(tensors, here / "answers.safetensors", {"torch_geometric": torch_geometric.__version__})
    (here / "answers.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


if __name__ == "__main__":
    main()
