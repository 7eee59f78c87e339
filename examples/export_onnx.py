"""Exports a PyG model for strew/onnx, and keeps the file only if it gives the model's answers on another graph.

Copy `export` into your project. It needs: pip install onnx onnxscript onnxruntime
Run by itself, this writes the small potential of docs/onnx.md: python export_onnx.py potential.onnx
"""

import io
import sys
from pathlib import Path

import onnxruntime
import torch
from torch_geometric.nn import MessagePassing

Inputs = dict[str, torch.Tensor]


def export(model: torch.nn.Module, example: Inputs, other: Inputs, path: str) -> str:
    """`example` and `other` are the arguments of `model.forward`, by name, for two graphs.

    Every size that differs between the two may vary in the file, so they must differ in nodes, edges and graphs.
    No such size may be 0 or 1. Gives the name of the exporter that worked.
    """

    class Named(torch.nn.Module):
        """The exporters pass inputs by place, which would put `batch` where `forward` has an unused `edge_weight`."""

        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *values: torch.Tensor) -> object:
            return self.model(**dict(zip(example, values)))

    named = Named().eval()
    axes = {
        name: {axis: f"{name}_{axis}" for axis, size in enumerate(value.shape) if size != other[name].shape[axis]}
        for name, value in example.items()
    }
    if not any(axes.values()):
        raise ValueError("the two graphs must have different sizes")
    with torch.no_grad():
        wanted = model(**other)
    if not isinstance(wanted, dict):
        outputs = [wanted] if isinstance(wanted, torch.Tensor) else wanted
        wanted = {f"out{number or ''}": output for number, output in enumerate(outputs)}
    names = list(wanted)
    arguments, common = (named, tuple(example.values())), {"input_names": list(example), "output_names": names}

    def dynamo() -> bytes:
        shapes = tuple({axis: torch.export.Dim.DYNAMIC for axis in varying} for varying in axes.values())
        program = torch.onnx.export(*arguments, **common, dynamo=True, dynamic_shapes=(shapes,), opset_version=18)
        # Stack traces would publish the paths of your files.
        for node in program.model.graph.all_nodes():
            node.metadata_props.pop("pkg.torch.onnx.stack_trace", None)
        return program.model_proto.SerializeToString()

    def script() -> bytes:
        file = io.BytesIO()
        torch.onnx.export(*arguments, file, **common, dynamo=False, dynamic_axes=axes, opset_version=18)
        return file.getvalue()

    failures = []
    for exporter in (dynamo, script):
        try:
            file = exporter()
            session = onnxruntime.InferenceSession(file)
            feeds = {port.name: other[port.name].detach().numpy() for port in session.get_inputs()}
            for got, want in zip(session.run(names, feeds), wanted.values(), strict=True):
                torch.testing.assert_close(torch.from_numpy(got), want, rtol=1e-3, atol=1e-4)
        except Exception as error:
            failures.append(f"{exporter.__name__}: {str(error)[:500]}")
        else:
            Path(path).write_bytes(file)
            return exporter.__name__
    raise RuntimeError("No export gave the model's answers.\n" + "\n".join(failures))


class Potential(MessagePassing):
    """An energy for each atom, from the distances to its neighbours."""

    def __init__(self) -> None:
        super().__init__(aggr="sum")
        self.mlp = torch.nn.Sequential(torch.nn.Linear(1, 16), torch.nn.SiLU(), torch.nn.Linear(16, 1))

    def forward(self, pos: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return self.propagate(edge_index, pos=pos)

    def message(self, pos_i: torch.Tensor, pos_j: torch.Tensor) -> torch.Tensor:
        return self.mlp((pos_i - pos_j).norm(dim=1, keepdim=True))


def random_atoms(nodes: int, edges: int) -> Inputs:
    return {"pos": torch.randn(nodes, 3), "edge_index": torch.randint(nodes, (2, edges))}


if __name__ == "__main__":
    torch.manual_seed(0)
    model = Potential()
    print("exported by", export(model, random_atoms(10, 30), random_atoms(17, 45), sys.argv[1]))
    pos = torch.tensor([[0.0, 0, 0], [1, 0, 0], [0, 2, 0]], requires_grad=True)
    energy = model(pos, torch.tensor([[1, 2, 0, 0], [0, 0, 1, 2]])).sum()
    print(
        f"energy {energy:.4f}, force on atom 0",
        *(f"{-slope:.4f}" for slope in torch.autograd.grad(energy, pos)[0][0, :2]),
    )
