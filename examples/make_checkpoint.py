"""Writes checkpoint.pt, which docs/checkpoints.md reads. Needs torch and torch_geometric."""

from argparse import Namespace
from pathlib import Path

import torch
from torch_geometric.nn import GCN

torch.manual_seed(0)
model = GCN(in_channels=3, hidden_channels=4, num_layers=2, out_channels=2)
state = {"model": model.state_dict(), "epoch": 3, "args": Namespace(lr=0.01)}
torch.save(state, Path(__file__).parent / "checkpoint.pt")
