"""Train the model that the demo's "Your model" view starts with, and export it beside this file.

Usage: python colouring.py

Needs torch, torch_geometric, networkx, onnx, onnxruntime, and onnxscript 0.7 or later. Nothing is downloaded.
From random numbers, the model gives each node one of five colours, and tries to make neighbours differ.
"""

import random
from pathlib import Path

import networkx as nx
import onnx
import onnxruntime
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter

FILE = Path(__file__).parent / "colouring.onnx"
FEATURES, WIDTH, COLOURS, ROUNDS = 8, 16, 5, 4
STEPS = 3000
SEED = 0


class Rivalry(MessagePassing):
    """A node hears what sets each neighbour apart from itself, through a gate."""

    def __init__(self) -> None:
        super().__init__(aggr="sum")
        self.own, self.other, self.value = (nn.Linear(WIDTH, WIDTH) for _ in range(3))

    def forward(self, h: Tensor, edge_index: Tensor) -> Tensor:
        heard: Tensor = self.propagate(edge_index, own=self.own(h), other=self.other(h), value=self.value(h))
        return (h + heard).tanh()

    def message(self, own_i: Tensor, other_j: Tensor, value_i: Tensor, value_j: Tensor) -> Tensor:
        return (own_i * other_j).sigmoid() * (value_i - value_j).tanh()


class Colouring(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, COLOURS)
        self.rounds = nn.ModuleList(Rivalry() for _ in range(ROUNDS))

    def forward(self, x: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor]:
        """Return each node's chance of each colour, and how many of its senders it expects to share its own."""
        h = self.first(4 * x - 2)
        for layer in self.rounds:
            h = layer(h, edge_index)
        colour = (4 * self.last(h)).softmax(dim=1)
        src, dst = edge_index[0], edge_index[1]
        return colour, scatter((colour[src] * colour[dst]).sum(dim=1), dst, dim_size=x.size(0))


def inputs_for(graph: nx.Graph) -> tuple[Tensor, Tensor]:
    edges = nx.convert_node_labels_to_integers(graph).to_directed().edges
    return torch.rand(len(graph), FEATURES), torch.tensor(list(edges)).T


def export(model: Colouring) -> None:
    exported = torch.onnx.export(
        model,
        inputs_for(nx.florentine_families_graph()),
        input_names=["x", "edge_index"],
        output_names=["colour", "clashes"],
        dynamic_shapes=[{0: "nodes"}, {1: "edges"}],
        verbose=False,
    ).model_proto
    graph = exported.graph
    for part in [graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]:
        del part.metadata_props[:]  # stack traces, which are most of the file
    onnx.save(exported, FILE)


def main() -> None:
    """Train on random graphs, export, and check the export on a graph of another size."""
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    random.seed(SEED)
    model = Colouring()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
    for _ in range(STEPS):
        optimizer.zero_grad()
        _, clashes = model(*inputs_for(nx.powerlaw_cluster_graph(150, random.randint(1, 3), 0.5)))
        clashes.mean().backward()
        optimizer.step()
        schedule.step()
    export(model.eval())

    x, edge_index = inputs_for(nx.karate_club_graph())
    feeds = {"x": x.numpy(), "edge_index": edge_index.numpy()}
    colour = torch.from_numpy(onnxruntime.InferenceSession(FILE).run(None, feeds)[0])
    torch.testing.assert_close(colour, model(x, edge_index)[0], atol=1e-4, rtol=1e-4)
    ends = colour.argmax(dim=1)[edge_index]
    print(f"On the karate club, {(ends[0] == ends[1]).float().mean():.0%} of the ties join two nodes of one colour")


if __name__ == "__main__":
    main()
