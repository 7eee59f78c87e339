"""Checkpoint files written by torch.save and safetensors, and what `readCheckpoint` must make of them.

What is expected is what torch.load or safetensors reads back, flattened as the contract says.
"""

import argparse
import io
import pickle
import struct
import warnings
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from unittest.mock import patch

import numpy as np
import safetensors
import safetensors.torch
import torch
from corpus import Array, encode, write
from torch import Tensor
from torch.nn import Module, Parameter
from torch_geometric.data import Data
from torch_geometric.nn import GCN, GATv2Conv

Record = dict[str, Any]

DTYPES = (
    torch.float16,
    torch.bfloat16,
    torch.float32,
    torch.float64,
    torch.bool,
    torch.uint8,
    torch.int8,
    torch.int16,
    torch.int32,
    torch.int64,
    torch.uint16,
    torch.uint32,
)


class AttributeDict(dict[str, Any]):
    """As Lightning's: pickle fills it as it does a dict."""


@dataclass
class Settings:
    hidden: int
    class_weights: Tensor


# Contents


def size() -> int:
    return int(torch.randint(3, 6, ()))


def filled(dtype: torch.dtype, *shape: int) -> Tensor:
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(shape, dtype=dtype)
    low, high = (0, 2) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return torch.randint(low, high, shape).to(dtype)


def trained() -> tuple[Module, torch.optim.Optimizer]:
    """After a step, so that biases, running statistics and the optimizer's state are all there and not 0."""
    model = GCN(size(), size(), num_layers=3, out_channels=2, norm="batch_norm")
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    model(torch.randn(7, model.in_channels), torch.randint(0, 7, (2, 12))).square().sum().backward()
    optimizer.step()
    return model, optimizer


def state_dict() -> dict[str, Tensor]:
    return trained()[0].state_dict()


def training_state() -> Record:
    model, optimizer = trained()
    return {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": size() * 100}


def lightning() -> Record:
    model, optimizer = trained()
    return {
        "epoch": size(),
        "global_step": size() * 70_000,
        "pytorch-lightning_version": "2.5.0",
        "state_dict": OrderedDict((f"model.{key}", tensor) for key, tensor in model.state_dict().items()),
        "callbacks": {
            "ModelCheckpoint{'monitor': 'val_acc', 'mode': 'max'}": {"best_model_score": torch.rand(()), "last": None}
        },
        "optimizer_states": [optimizer.state_dict()],
        "lr_schedulers": [],
        "hyper_parameters": AttributeDict(hidden=size(), dropout=0.5),
        "args": argparse.Namespace(lr=0.01, layers=[16, 7]),
    }


def other_objects() -> Record:
    shared = torch.randn(size())
    return {
        "settings": Settings(size(), shared),
        "best": np.float64(0.81),
        "history": np.arange(3.0),
        "device": torch.device("cpu"),
        "dtype": torch.float16,
        "folder": PurePosixPath("runs/a"),
        "seen": {1, 2},
        "digest": b"\x00\xff",
        "network": torch.nn.Linear(2, 2),
        "adjacency": torch.eye(3).to_sparse(),
        "mixed": [argparse.Namespace(), torch.randn(2)],
        "also_in_settings": shared,
    }


def plain_values() -> Record:
    shared = {"scale": torch.randn(2), "depth": size()}
    return {
        "ints": [0, 255, 256, 65_536, -size(), 2**31, -(2**40) - size()],
        "floats": (torch.rand(()).item(), float("inf"), -1e-300),
        "flags": (True, False),
        "single": ("größe ✓",),
        "long": "x" * 300,
        "nothing": None,
        "empty": [{}, [], ()],
        "pairs": [(torch.randn(2), 1, 2, 3), [torch.randn(1)]],
        "by_number": {7: torch.randn(size())},
        "once": shared,
        "again": shared,
    }


def dtypes() -> dict[str, Tensor]:
    tensors = {str(dtype).removeprefix("torch."): filled(dtype, size(), 3) for dtype in (*DTYPES, torch.complex64)}
    return tensors | {
        "scalar": torch.randn(()),
        "count": torch.tensor(size()),
        "empty": torch.zeros(0),
        "no_rows": torch.zeros(0, 3),
        "special": torch.tensor([float("nan"), float("inf"), -0.0, 1e-42]),
    }


def views() -> dict[str, Tensor]:
    base, cube = torch.randn(size() + 2, size() + 3), torch.randn(2, 3, 4, size())
    return {
        "transposed": base.T,
        "base": base,
        "same": base,
        "rows": base[2:4],
        "column": base[:, 3],
        "stepped": base[1::2, 1::3],
        "element": base[2, 1],
        "none": base[3:3],
        "expanded": torch.randn(size(), 1).expand(-1, 3),
        "permuted": cube.permute(2, 0, 3, 1),
        "half": filled(torch.float16, 4, 5).T[1:],
        "int64": filled(torch.int64, 3, 4)[1:, ::2],
        "bool": filled(torch.bool, 5, 3).T,
        "tail": torch.randn(40)[-size() :],
    }


def parameters() -> dict[str, Tensor]:
    tagged = Parameter(torch.randn(size()))
    tagged.no_weight_decay = True  # type: ignore[attr-defined]  # An attribute changes how it is pickled.
    return dict(trained()[0].named_parameters()) | {"tagged": tagged, "leaf": torch.randn(2, requires_grad=True)}


def graph() -> Data:
    return Data(x=torch.randn(5, size()), edge_index=torch.randint(0, 5, (2, 8)), train_mask=filled(torch.bool, 5))


class Scripted(torch.jit.ScriptModule):
    """Defined from a string, so that the file names no source file."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = Parameter(torch.randn(size()))
        self.define("def forward(self, x):\n    return x * self.weight\n")


# Files


def saved(value: Any, **options: Any) -> bytes:
    buffer = io.BytesIO()
    torch.save(value, buffer, **options)
    return buffer.getvalue()


def rezipped(file: bytes, method: int, change: Callable[[str, bytes], bytes] = lambda _, content: content) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), change(name, old.read(name)), method)
    return buffer.getvalue()


def like_a_pickle() -> bytes:
    """A safetensors file whose first bytes, its header's length, are those that start a pickle."""
    tensors = {"weight": torch.randn(size(), 2)}
    files = (safetensors.torch.save(tensors, {"note": "-" * length}) for length in range(640))
    return next(file for file in files if file.startswith(pickle.PROTO + struct.pack("<B", 2)))


def array_of(tensor: Tensor) -> Array:
    dtype = str(tensor.dtype).removeprefix("torch.")
    return Array(dtype, (tensor.float() if dtype == "bfloat16" else tensor).detach().numpy())


def flatten(node: Any, key: str, into: Record) -> None:
    if type(node) in (dict, OrderedDict, list, tuple):
        for name, item in node.items() if isinstance(node, dict) else enumerate(node):
            flatten(item, f"{key}.{name}" if key else str(name), into)
    elif type(node) in (Tensor, Parameter) and node.layout == torch.strided:
        into["weights"][key] = array_of(node)
    elif type(node) in (str, int, float, bool):
        into["metadata"][key] = node
    elif node is not None:
        into["skipped"].append(key)


def cases(folder: Path) -> Iterator[Record]:
    def stored(file: str, content: bytes | None) -> Record:
        if content is not None:
            (folder / file).write_bytes(content)
        return {"name": f"checkpoint/{file}", "file": file}

    def read(file: str, content: bytes | None = None) -> Record:
        case = stored(file, content) | {"weights": {}, "metadata": {}, "skipped": []}
        flatten(torch.load(folder / file, map_location="cpu", weights_only=False), "", case)
        return case

    def read_safetensors(file: str, content: bytes) -> Record:
        case = stored(file, content)
        with safetensors.safe_open(folder / file, "pt") as opened:
            weights = {key: array_of(opened.get_tensor(key)) for key in sorted(opened.keys())}
            return case | {"weights": weights, "metadata": opened.metadata() or {}, "skipped": []}

    def refused(file: str, content: bytes, *mentions: str) -> Record:
        return stored(file, content) | {"error": "BAD_FILE", "mentions": list(mentions)}

    torch.save(state_dict(), folder / "state-dict.pt")  # Saved to a path, the archive's folder takes the file's name.
    yield read("state-dict.pt")
    yield read("training.pt", saved(training_state()))
    yield read("lightning.ckpt", saved(lightning()))
    yield read("other-objects.pt", saved(other_objects()))
    yield read("plain-values.pt", saved(plain_values()))
    yield read(
        "protocol-4.pt",
        saved({"lightning": lightning(), "plain": plain_values(), "other": other_objects()}, pickle_protocol=4),
    )
    yield read("parameters.pt", saved(parameters()))
    yield read("data-parallel.pth", saved(torch.nn.DataParallel(trained()[0]).state_dict()))
    yield read("dtypes.pt", saved(dtypes()))
    yield read("views.pt", saved(views()))
    yield read("one-tensor.pt", saved(torch.randn(size(), 2)))
    yield read("data-inside.pt", saved({"data": graph(), "model": state_dict()}))
    yield read("data-as-dict.pt", saved(graph().to_dict()))
    with patch("torch.serialization.location_tag", return_value="cuda:0"):
        from_gpu = saved(state_dict())
    assert b"cuda:0" in from_gpu
    yield read("cuda.pt", from_gpu)
    yield read("deflated.pt", rezipped(saved(state_dict()), zipfile.ZIP_DEFLATED)) | {"mayRefuse": True}

    shared = GATv2Conv(size(), 2, heads=2, share_weights=True)
    yield read("tied.pt", saved(shared.state_dict()))
    safetensors.torch.save_model(shared, str(folder / "tied.safetensors"))
    tied = {key: array_of(tensor) for key, tensor in shared.state_dict().items()}
    yield stored("tied.safetensors", None) | {"weights": tied, "skipped": []}
    yield read_safetensors("dtypes.safetensors", safetensors.torch.save(dtypes(), {"format": "pt"}))
    yield read_safetensors("no-metadata.safetensors", safetensors.torch.save(state_dict()))
    yield read_safetensors("like-a-pickle.safetensors", like_a_pickle())

    script, whole = io.BytesIO(), saved(state_dict())
    torch.jit.save(Scripted(), script)
    yield refused(
        "whole-model.pt", saved(torch.nn.Sequential(torch.nn.Linear(size(), 2), torch.nn.ReLU())), "state_dict"
    )
    yield refused("torchscript.pt", script.getvalue(), "state_dict")
    yield refused("legacy.pt", saved(state_dict(), _use_new_zipfile_serialization=False), "torch.save")
    yield refused("data.pt", saved(graph()))
    yield refused("truncated.pt", whole[: len(whole) * size() // 7])
    yield refused("truncated.safetensors", safetensors.torch.save(state_dict())[: -size()])
    yield refused(
        "short-storage.pt",
        rezipped(whole, zipfile.ZIP_STORED, lambda name, data: data[:-4] if name.endswith("data/1") else data),
    )
    yield refused(
        "short-pickle.pt",
        rezipped(whole, zipfile.ZIP_STORED, lambda name, data: data[:-40] if name.endswith(".pkl") else data),
    )
    yield refused("web-page.pt", b"<!doctype html>\n<title>Not found</title>\n")
    yield refused("empty.pt", b"")


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes the checkpoint files and their expected.json.")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    warnings.simplefilter("ignore", UserWarning)
    torch.manual_seed(options.seed)
    write(options.out / "expected.json", encode(list(cases(options.out))))


if __name__ == "__main__":
    main()
