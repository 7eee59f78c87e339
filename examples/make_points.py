"""Writes the models of pointnet.mjs and simulator.mjs, each with its inputs and PyTorch's answer.

It needs torch, torch_geometric and safetensors. The models are not trained, and their inputs are random.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import Module
from torch_geometric.nn import MLP, PointNetConv
from torch_geometric.utils import scatter


def farthest(pos: Tensor, count: int) -> Tensor:
    taken = [0]
    while len(taken) < count:
        taken.append(int((pos[:, None] - pos[taken]).norm(dim=2).amin(1).argmax()))
    return torch.tensor(taken)


def edges_within(distances: Tensor, radius: float, k: int) -> Tensor:
    """From a table [queries, points], the edges from each query's k nearest points within the radius to it."""
    near, points = distances.topk(k, largest=False)
    queries, ranks = (near < radius).nonzero().T
    return torch.stack([points[queries, ranks], queries])


class SetAbstraction(Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = PointNetConv(MLP([3 + 3, 16, 8], norm=None), add_self_loops=False)

    def forward(self, x: Tensor, pos: Tensor, batch: Tensor) -> Tensor:
        clouds = [(batch == cloud).nonzero()[:, 0] for cloud in batch.unique()]
        centres = torch.cat([members[farthest(pos[members], 16)] for members in clouds])
        distances = (pos[centres, None] - pos).norm(dim=2).masked_fill(batch[centres, None] != batch, torch.inf)
        return self.conv((x, None), (pos, pos[centres]), edges_within(distances, 0.35, 12))


class Simulator(Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = MLP([2, 16, 16], norm=None)
        self.message = MLP([16 + 16 + 3, 16, 16], norm=None)
        self.decode = MLP([16 + 16, 16, 2], norm=None)

    def forward(self, pos: Tensor, velocity: Tensor) -> Tensor:
        src, dst = edges_within((pos[:, None] - pos).norm(dim=2).fill_diagonal_(torch.inf), 0.12, len(pos))
        h, offset = self.encode(velocity), (pos[src] - pos[dst]) / 0.12
        messages = self.message(torch.cat([h[src], h[dst], offset, offset.norm(dim=1, keepdim=True)], 1))
        acceleration = self.decode(torch.cat([h, scatter(messages, dst, dim_size=len(pos))], 1))
        return pos + 0.1 * (velocity + 0.1 * acceleration)


def save(name: str, model: Module, **inputs: Tensor) -> None:
    with torch.no_grad():
        expected = model.eval()(**inputs)
    save_file({**model.state_dict(), **inputs, "expected": expected}, Path(__file__).parent / f"{name}.safetensors")


torch.manual_seed(0)
save("pointnet", SetAbstraction(), x=torch.rand(200, 3), pos=torch.rand(200, 3), batch=torch.arange(200) // 110)
save("simulator", Simulator(), pos=torch.rand(200, 2), velocity=torch.randn(200, 2))
