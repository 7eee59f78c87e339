"""Trains a two-layer GCN on Zachary's karate club, for gcn.mjs. Needs torch, torch_geometric and safetensors."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GCNConv


class Net(torch.nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        self.conv1, self.conv2 = GCNConv(inputs, 8), GCNConv(8, classes)

    def forward(self, x, edge_index):
        return self.conv2(self.conv1(x, edge_index).relu(), edge_index)


torch.manual_seed(0)
dataset = KarateClub()
data, model = dataset[0], Net(dataset.num_features, dataset.num_classes)
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for _ in range(200):
    optimizer.zero_grad()
    logits = model(data.x, data.edge_index)
    torch.nn.functional.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
    optimizer.step()

save_file({**model.state_dict(), "x": data.x, "edge_index": data.edge_index}, Path(__file__).parent / "gcn.safetensors")
print("".join(map(str, model(data.x, data.edge_index).argmax(1).tolist())))
