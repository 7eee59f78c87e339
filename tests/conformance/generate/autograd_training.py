"""Trajectories from torch.optim: on a tiny least-squares problem, and of PyG's layers on a citation graph."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import torch_geometric
from autograd_format import HEADROOM, TOLERANCE, TORCH, Node, Values, answered, evaluate, op, ref, train
from corpus import array, encode
from safetensors.torch import load_file
from torch_geometric.nn import GATConv, GCNConv

OPTIMIZERS = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamW": torch.optim.AdamW}


def optimizer_of(spec: Node, parameters: Any) -> torch.optim.Optimizer:
    options = {key.replace("weightDecay", "weight_decay"): value for key, value in spec["options"].items()}
    return OPTIMIZERS[spec["name"]](parameters, **options)


def trajectory(d: Values, label: str, spec: Node, events: dict[int, Node]) -> Node:
    start = {"weight": array(d.signed(2, 3)), "bias": array(d.signed(2)), "unused": array(d.signed(2))}
    fitted = op("linear", array(d.signed(6, 3)), ref("weight"), {"bias": ref("bias")})
    loss = train("meanSquaredError", fitted, array(d.signed(6, 2)))
    schedule = [events.get(step, {}) for step in range(10)]

    def run() -> list[Node]:
        parameters = {name: x.requires_grad_() for name, x in evaluate(start, {}).items()}
        optimizer, history = optimizer_of(spec, parameters.values()), []
        for event in schedule:
            optimizer.param_groups[0]["lr"] = event.get("lr", optimizer.param_groups[0]["lr"])
            for name, value in evaluate(event.get("set", {}), {}).items():
                parameters[name].data = value
            optimizer.zero_grad()
            value = evaluate(loss, dict(parameters))
            value.backward()
            for name in event.get("freeze", []):
                parameters[name].grad = None
            optimizer.step()
            history.append({"loss": value, "parameters": {name: x.clone() for name, x in parameters.items()}})
        return history

    record = {"name": f"{spec['name']}/{label}", "oracle": TORCH, "optimizer": spec, "parameters": start}
    return encode(record | {"f": loss, "schedule": schedule} | answered(run))


def trajectories(d: Values) -> Iterator[Node]:
    frozen = {step: {"freeze": ["bias"] if step in (0, 1, 5) else []} for step in range(10)}
    for name, label, options in (
        ("sgd", "defaults", {}),
        ("sgd", "momentum", {"lr": 0.05, "momentum": 0.9}),
        ("sgd", "weight-decay", {"lr": 0.1, "weightDecay": 0.2}),
        ("adam", "defaults", {}),
        ("adam", "betas-and-eps", {"lr": 0.1, "betas": [0.7, 0.9], "eps": 0.1}),
        ("adam", "default-betas", {"lr": 0.2}),
        ("adamW", "defaults", {}),
        ("adamW", "default-weight-decay", {"lr": 0.2}),
    ):
        yield trajectory(d, label, {"name": name, "options": options}, {})
    for name, options in (("sgd", {"momentum": 0.8}), ("adam", {}), ("adamW", {})):
        spec = {"name": name, "options": options | {"lr": 0.1, "weightDecay": 0.3}}
        yield trajectory(d, "lr-changes", spec, {5: {"lr": 0.02}})
        yield trajectory(d, "step-with-a-frozen-parameter", spec, frozen)
        events = {0: {"throwFirst": True}, 3: {"throwFirst": True}, 6: {"set": {"bias": array(d.signed(2))}}}
        yield trajectory(d, "throw-and-set", spec, events)


MODELS: dict[str, Node] = {
    "gcn": {
        "dataset": "cora",
        "features": 1433,
        "steps": 100,
        "layers": [
            {"layer": "gcnConv", "prefix": "conv1", "options": {}, "activation": "relu"},
            {"layer": "gcnConv", "prefix": "conv2", "options": {}},
        ],
        "build": lambda: {"conv1": GCNConv(1433, 16), "conv2": GCNConv(16, 7)},
    },
    "gat": {
        "dataset": "citeseer",
        "features": 3703,
        "steps": 30,
        "layers": [
            {"layer": "gatConv", "prefix": "conv1", "options": {"heads": 8}, "activation": "elu"},
            {"layer": "gatConv", "prefix": "conv2", "options": {"concat": False}},
        ],
        "build": lambda: {"conv1": GATConv(3703, 8, heads=8), "conv2": GATConv(64, 6, concat=False)},
    },
}
ADAM = {"name": "adam", "options": {"lr": 0.01, "weightDecay": 5e-4}}
FORMULA = "state = (1664525 * state + 1013904223) mod 2^32, from seed; value = float32((state / 2^31 - 1) * bound)"


def initial_weights(initial: Node) -> dict[str, torch.Tensor]:
    state, weights = initial["seed"], {}
    for entry in initial["entries"]:
        values = np.empty(math.prod(entry["shape"]), "float32")
        for i in range(len(values)):
            state = (1664525 * state + 1013904223) % 2**32
            values[i] = (state / 2**31 - 1) * entry["bound"]
        weights[entry["name"]] = torch.tensor(values).reshape(entry["shape"])
    return weights


def fit(model: Node, initial: Node, data: Node, dtype: torch.dtype, noise: float = 0) -> tuple[np.ndarray, float]:
    """The loss before each step, and the last test accuracy. `noise` is a relative error on each layer's output."""
    torch.set_default_dtype(dtype)
    torch.manual_seed(0)
    convs = torch.nn.ModuleDict(model["build"]())
    convs.load_state_dict(initial_weights(initial))
    counts = data["word_offsets"].diff().long()
    rows = torch.arange(len(counts)).repeat_interleave(counts)
    x = torch.zeros(len(counts), model["features"])
    x[rows, data["word_ids"].long()] = (1 / counts[rows]).float().to(dtype)
    labels, train_mask, test_mask = data["labels"].long(), data["train_mask"].bool(), data["test_mask"].bool()

    def forward() -> torch.Tensor:
        h = x
        for layer in model["layers"]:
            h = convs[layer["prefix"]](h, data["edge_index"])
            h = getattr(F, layer["activation"])(h) if "activation" in layer else h
            h = h * (1 + noise * (2 * torch.rand_like(h) - 1))
        return h

    optimizer, losses = optimizer_of(ADAM, convs.parameters()), []
    for _ in range(model["steps"]):
        optimizer.zero_grad()
        loss = F.cross_entropy(forward()[train_mask], labels[train_mask])
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return np.array(losses), (forward().argmax(1) == labels)[test_mask].double().mean().item()


def real_run(name: str, seed: int, data_folder: Path) -> Node:
    model = MODELS[name]
    data = load_file(data_folder / model["dataset"] / "graph.safetensors")
    entries = [  # Glorot's bounds and zero biases, as in PyG.
        {"name": key, "shape": list(x.shape), "bound": round(math.sqrt(6 / sum(x.shape[-2:])), 4) * (x.ndim > 1)}
        for key, x in torch.nn.ModuleDict(model["build"]()).state_dict().items()
    ]
    initial = {"formula": FORMULA, "seed": seed, "entries": entries}
    losses, accuracy = fit(model, initial, data, torch.float64)
    drift = {}
    for label, noise in (("float32", 0), ("noisyFloat32", 1e-5)):
        other_losses, other_accuracy = fit(model, initial, data, torch.float32, noise)
        loss_drift = float(f"{abs(other_losses - losses).max():.2g}")
        drift[label] = {"loss": loss_drift, "accuracy": round(abs(other_accuracy - accuracy), 4)}
    worst = max(item["loss"] for item in drift.values())
    return {
        "name": f"{name}/{model['dataset']}",
        "oracle": f"{TORCH}, torch_geometric {torch_geometric.__version__}",
        **{key: model[key] for key in ("dataset", "features", "layers")},
        "initial": initial,
        "optimizer": ADAM,
        "expect": {"losses": [round(loss, 7) for loss in losses], "accuracy": round(accuracy, 4)},
        "tolerance": {"loss": max(TOLERANCE, float(f"{HEADROOM * worst:.1g}")), "accuracy": 0.01},
        "torchDrift": drift,
    }
