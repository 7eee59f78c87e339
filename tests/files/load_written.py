"""Loads two files that writeSafetensors made into PyG: written.safetensors, and the tied GATv2Conv in the argument."""

import sys
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch_geometric.nn import GCN, GATv2Conv


def main() -> None:
    model = GCN(3, 5, num_layers=2, out_channels=2, norm="batch_norm")
    stored = load_file(Path(__file__).parent / "written.safetensors")
    # Loading would convert a wrong dtype, and take one element for a 0-d entry, in silence.
    for name, own in model.state_dict().items():
        assert (stored[name].dtype, stored[name].shape) == (own.dtype, own.shape), name
    print(model.load_state_dict(stored, strict=True))

    # The values that write.test.mjs gives them.
    for position, (name, value) in enumerate(model.state_dict().items()):
        expected = position + torch.arange(value.numel()) / 8
        assert torch.equal(value.flatten().float(), expected), name

    print(GATv2Conv(3, 2, share_weights=True).load_state_dict(load_file(sys.argv[1]), strict=True))


if __name__ == "__main__":
    main()
