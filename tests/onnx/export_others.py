"""Tries examples/export_onnx.py on models that need each exporter, and on one that neither exports rightly.

python export_others.py FOLDER
"""

import runpy
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch_geometric import nn

export = runpy.run_path(str(Path(__file__).parents[2] / "examples/export_onnx.py"))["export"]


class Model(torch.nn.Module):
    def __init__(self, layer, after=lambda out: out):
        super().__init__()
        self.layer, self.after = layer, after

    def forward(self, x, unused=None, edge_index=None):
        return self.after(self.layer(x, edge_index))


def graph(nodes, edges):
    return {"x": torch.randn(nodes, 4), "edge_index": torch.randint(nodes, (2, edges))}


torch.manual_seed(0)
folder = Path(sys.argv[1])
for name, model in {
    "gat": Model(nn.GATConv(4, 3, heads=2)),
    "max": Model(nn.SAGEConv(4, 3, aggr="max"), lambda out: (out, out.argmax(1))),
    "named": Model(nn.SAGEConv(4, 3), lambda out: {"scores": out, "mean": out.mean(0)}),
    "frozen": Model(nn.SAGEConv(4, 3), lambda out: out * len(set(out.flatten().tolist()))),
}.items():
    try:
        export(model, graph(10, 30), graph(17, 45), str(folder / f"{name}.onnx"))
    except RuntimeError as error:
        print("REFUSED", name, str(error).splitlines()[0])
        continue
    third = graph(6, 50)
    outputs = model(**third)
    if not isinstance(outputs, dict):
        outputs = dict(zip(["out", "out1"], outputs if isinstance(outputs, tuple) else [outputs]))
    save_file({key: value.detach() for key, value in (third | outputs).items()}, folder / f"{name}.safetensors")
