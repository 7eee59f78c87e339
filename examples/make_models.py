"""Writes the small models of docs/gnn.md with their inputs, and prints PyG's answers. Needs torch and torch_geometric.

The models are not trained, and their inputs are random.
"""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import Embedding, Linear, Module
from torch_geometric.nn import MLP, EdgeConv, GINEConv, HeteroConv, SAGEConv, global_add_pool, global_max_pool


class Molecules(Module):
    def __init__(self) -> None:
        super().__init__()
        self.atoms = Embedding(10, 8)
        self.conv = GINEConv(MLP([8, 8, 8]), edge_dim=3)
        self.head = Linear(8, 1)

    def forward(self, z: Tensor, edge_index: Tensor, edge_attr: Tensor, batch: Tensor) -> Tensor:
        return self.head(global_add_pool(self.conv(self.atoms(z), edge_index, edge_attr), batch))


class Recommender(Module):
    def __init__(self) -> None:
        super().__init__()
        relations = [("user", "likes", "film"), ("film", "liked_by", "user")]
        self.conv = HeteroConv({relation: SAGEConv((4, 4), 8) for relation in relations})

    def forward(self, user: Tensor, film: Tensor, likes: Tensor) -> Tensor:
        edges = {("user", "likes", "film"): likes, ("film", "liked_by", "user"): likes.flip(0)}
        h = self.conv({"user": user, "film": film}, edges)
        return (h["user"][[0, 2]] * h["film"][[3, 1]]).sum(1).sigmoid()


class Shapes(Module):
    """Its EdgeConv over the nearest points is a DynamicEdgeConv, with the same keys and no need of torch_cluster."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = EdgeConv(MLP([6, 16, 16]))
        self.head = MLP([16, 8, 3], norm=None)

    def forward(self, pos: Tensor, batch: Tensor) -> Tensor:
        distances = torch.cdist(pos, pos).masked_fill(batch[:, None] != batch, torch.inf)
        neighbours = distances.topk(6, largest=False).indices.flatten()
        edge_index = torch.stack([neighbours, torch.arange(len(pos)).repeat_interleave(6)])
        return self.head(global_max_pool(self.conv(pos, edge_index), batch))


def save(name: str, model: Module, **inputs: Tensor) -> None:
    torch.save({"model": model.state_dict(), **inputs}, Path(__file__).parent / f"{name}.pt")
    print(name, *(f"{value:.3f}" for value in model.eval()(**inputs).flatten().tolist()))


torch.manual_seed(0)
bonds = torch.tensor([[0, 1, 0, 2, 3, 4], [1, 0, 2, 0, 4, 3]])
atoms, molecule = torch.tensor([8, 1, 1, 6, 8]), torch.tensor([0, 0, 0, 1, 1])
save("molecules", Molecules(), z=atoms, edge_index=bonds, edge_attr=torch.rand(6, 3), batch=molecule)
liked = torch.tensor([[0, 0, 1, 2], [0, 1, 1, 3]])
save("recommender", Recommender(), user=torch.randn(3, 4), film=torch.randn(4, 4), likes=liked)
save("shapes", Shapes(), pos=torch.randn(64, 3), batch=torch.arange(64) // 32)
