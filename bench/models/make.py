"""Writes the benchmark's models: NAME.onnx and NAME.safetensors. With --time, times them in PyG instead.

python make.py
python make.py --time NODES EDGES THREADS > pyg.json
"""

import json
import sys
import time
from pathlib import Path

import onnx
import torch
from safetensors.torch import save_file
from torch_geometric import nn

WIDTH, EDGE_WIDTH, CLASSES = 64, 16, 16


def mlp(inputs: int) -> torch.nn.Module:
    return nn.MLP([inputs, WIDTH, WIDTH], norm=None)


class Gated(nn.MessagePassing):
    """A layer of a user's own, which no library has a kernel for."""

    def __init__(self) -> None:
        super().__init__(aggr="mean")
        self.pair = torch.nn.Linear(2 * WIDTH, WIDTH)
        self.value = torch.nn.Linear(WIDTH, WIDTH)

    def forward(self, x, edge_index):
        return x + self.propagate(edge_index, x=x, v=self.value(x))

    def message(self, x_i, x_j, v_i, v_j):
        return torch.sigmoid(self.pair(torch.cat([x_i, x_j], -1))) * (v_j - v_i)


LAYERS = {
    "gcn": lambda: nn.GCNConv(WIDTH, WIDTH),
    "sage": lambda: nn.SAGEConv(WIDTH, WIDTH),
    "gat": lambda: nn.GATConv(WIDTH, WIDTH // 4, heads=4),
    "gatv2": lambda: nn.GATv2Conv(WIDTH, WIDTH // 4, heads=4),
    "transformer": lambda: nn.TransformerConv(WIDTH, WIDTH // 4, heads=4),
    "gine": lambda: nn.GINEConv(mlp(WIDTH), edge_dim=EDGE_WIDTH),
    "edgeconv": lambda: nn.EdgeConv(mlp(2 * WIDTH)),
    "resgated": lambda: nn.ResGatedGraphConv(WIDTH, WIDTH),
    "gated": Gated,
}


class Model(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.conv1, self.conv2 = LAYERS[name](), LAYERS[name]()
        self.head = torch.nn.Linear(WIDTH, CLASSES)

    def forward(self, x, edge_index, edge_attr=None):
        edges = [edge_index] if edge_attr is None else [edge_index, edge_attr]
        return self.head(self.conv2(self.conv1(x, *edges).relu(), *edges).relu())


def inputs(name: str, nodes: int, edges: int) -> dict[str, torch.Tensor]:
    """In-degrees follow a power law, as in run.mjs."""
    dst = torch.randperm(nodes)[(torch.rand(edges) ** 3 * nodes).long()]
    given = {"x": torch.randn(nodes, WIDTH), "edge_index": torch.stack([torch.randint(nodes, (edges,)), dst])}
    return given | ({"edge_attr": torch.randn(edges, EDGE_WIDTH)} if name == "gine" else {})


def write(name: str, model: Model) -> None:
    given, path = inputs(name, 50, 170), Path(__file__).parent / name
    if name == "gat":  # torch.export cannot follow GATConv, so it takes the older exporter
        how = {"dynamo": False, "opset_version": 18, "dynamic_axes": {"x": {0: "nodes"}, "edge_index": {1: "edges"}}}
    else:
        nodes, edges = torch.export.Dim("nodes"), torch.export.Dim("edges")
        how = {"dynamic_shapes": [{0: nodes}, {1: edges}, {0: edges}][: len(given)], "external_data": False}
    torch.onnx.export(
        model, tuple(given.values()), f"{path}.onnx", input_names=list(given), output_names=["out"], **how
    )
    exported = onnx.load(f"{path}.onnx")
    for node in exported.graph.node:
        del node.metadata_props[:]  # stack traces
    onnx.save(exported, f"{path}.onnx")
    save_file({key: value.contiguous() for key, value in model.state_dict().items()}, f"{path}.safetensors")


def milliseconds(model: Model, given: dict[str, torch.Tensor]) -> float:
    times = []
    with torch.inference_mode():
        for _ in range(6):
            start = time.perf_counter()
            model(*given.values())
            times.append(1000 * (time.perf_counter() - start))
    return sorted(times[1:])[2]


torch.manual_seed(0)
models = {name: Model(name).eval() for name in LAYERS}
if sys.argv[1:2] == ["--time"]:
    nodes, edges, threads = map(int, sys.argv[2:])
    torch.set_num_threads(threads)
    print(json.dumps({name: milliseconds(model, inputs(name, nodes, edges)) for name, model in models.items()}))
else:
    for name, model in models.items():
        write(name, model)
