"""Train the demo's GCN and GAT on Zachary's karate club, and save their weights beside this file.

Usage: python train.py

Needs torch, torch_geometric, networkx and safetensors. Nothing is downloaded.
A member's features are their side if it is known, and else zeros, so a model can tell the
others apart only by their friendships.
Every layer is two numbers wide, so that the page can plot it without a projection.
"""

import json
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.utils import to_undirected

HERE = Path(__file__).parent
CLUBS = ["Mr. Hi", "Officer"]
WIDTH = 2
EPOCHS = 500
SEED = 0

LAYERS: dict[str, Callable[[int], nn.Module]] = {
    "gcn": lambda inputs: GCNConv(inputs, WIDTH),
    "gat": lambda inputs: GATConv(inputs, WIDTH, heads=8, concat=False, dropout=0.3),
}


class Net(nn.Module):
    """Three graph layers, with tanh between them."""

    def __init__(self, layer: Callable[[int], nn.Module], inputs: int) -> None:
        super().__init__()
        self.conv1 = layer(inputs)
        self.conv2 = layer(WIDTH)
        self.conv3 = layer(WIDTH)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """Return each member's score for each club."""
        x = self.conv1(x, edge_index).tanh()
        x = self.conv2(x, edge_index).tanh()
        scores: Tensor = self.conv3(x, edge_index)
        return scores


def main() -> None:
    """Train both models on the labelled members alone, and report how they do on all."""
    club = nx.karate_club_graph()
    edge_index = to_undirected(torch.tensor(list(club.edges)).T)
    truth = torch.tensor([CLUBS.index(club.nodes[member]["club"]) for member in club])
    known = json.loads((HERE / "labelled.json").read_text(encoding="utf-8"))
    members, sides = torch.tensor(known["members"]), torch.tensor(known["sides"])
    x = torch.zeros(len(club), len(CLUBS))
    x[members, sides] = 1

    torch.set_num_threads(1)
    for name, layer in LAYERS.items():
        torch.manual_seed(SEED)
        model = Net(layer, len(CLUBS))
        optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=1e-3)
        for _ in range(EPOCHS):
            optimizer.zero_grad()
            # Each member in turn is hidden and guessed from the rest, under both namings of the sides.
            for member, side in zip(members, sides, strict=True):
                hidden = x.index_fill(0, member, 0)
                scores = [model(hidden, edge_index), model(hidden.flip(1), edge_index).flip(1)]
                nn.functional.cross_entropy(torch.stack(scores)[:, member], side.repeat(2)).backward()
            optimizer.step()
        right = int((model.eval()(x, edge_index).argmax(1) == truth).sum())
        alone = int((model(x, edge_index[:, :0]).argmax(1) == truth).sum())
        save_file(model.state_dict(), HERE / f"{name}.safetensors")
        print(f"{name}: {right} of {len(club)} members right, and {alone} with no ties")


if __name__ == "__main__":
    main()
