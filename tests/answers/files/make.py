"""python make.py FOLDER SEED: writes the cases' checkpoints, with PyG's answers. It needs torch 2.13 or later."""

import sys

import torch
from torch_geometric import nn

folder = sys.argv[1]
torch.manual_seed(int(sys.argv[2]))
x, edge_index = torch.randn(6, 4) * torch.arange(1.0, 7)[:, None], torch.randint(6, (2, 11))
models = {
    "torch_layer_norm": nn.GCN(4, 8, 2, 3, norm=torch.nn.LayerNorm(8)),
    "rms_norm": nn.GraphSAGE(4, 8, 2, 3, norm=torch.nn.RMSNorm(8)),
    "gin": nn.GIN(4, 8, 2, 3, norm=nn.BatchNorm(8)),
    "no_bias": torch.nn.BatchNorm1d(4, bias=False),
}
with torch.no_grad():
    for value in (value for model in models.values() for value in model.parameters()):
        value += 0.2 * torch.randn_like(value)
    out = {name: model.eval()(*[x] if name == "no_bias" else [x, edge_index]) for name, model in models.items()}
states = {name: model.state_dict() for name, model in (models | {"lazy": nn.SAGEConv(-1, 2)}).items()}
torch.save({"x": x, "edge_index": edge_index, "out": out, **states}, f"{folder}/models.pt")
torch.save({"model": torch.nn.Linear(2, 2), "epoch": 2}, f"{folder}/whole.pt")
torch.save(dict.fromkeys(["a.weight", "b.weight"], torch.ones(1, 1)), f"{folder}/tied.pt")
