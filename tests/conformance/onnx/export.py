"""Exports each model of a zoo with both of torch's exporters, and records PyG's answers.

    python export.py zoo.py FOLDER [PATTERN]

An export is kept only if ONNX Runtime gives PyG's answer from it at two sizes other than the traced one.
"""

import contextlib
import io
import json
import logging
import re
import runpy
import signal
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from safetensors.torch import save_file

WIDTH, EDGE_WIDTH, GRAPHS, TYPES = 8, 5, 3, 3
TRACED, SIZES = (13, 31), [(23, 61), (9, 14), (6, 0)]
WITH_EXTERNAL_DATA = {"sage.dynamo", "tag.dynamo"}  # as torch saves by default
Feeds = dict[str, torch.Tensor]
AXES = {"edge_index": {1: "edges"}, "adj": {0: "nodes", 1: "nodes"}, "rev": {0: "edges"}}


def draw(names: list[str], nodes: int, edges: int) -> Feeds:
    """Three graphs side by side. From 3 edges up they have a loop, a repeated edge and a node with no edges."""
    batch = (torch.arange(nodes) * GRAPHS // nodes).long()
    src = torch.randint(nodes - 1, (edges,))
    peers = (batch[src, None] == batch[None, :-1]).float()
    dst = torch.multinomial(peers, 1).view(-1) if edges else src.clone()
    if edges >= 3:
        dst[0], src[2], dst[2] = src[0], src[1], dst[1]
    kinds = {
        "x": torch.randn(nodes, WIDTH),
        "pos": torch.randn(nodes, 3),
        "normal": torch.randn(nodes, 3),
        "z": torch.randint(1, 10, (nodes,)),
        "node_type": torch.arange(nodes) % TYPES,
        "batch": batch,
        "edge_index": torch.stack([src, dst]),
        "edge_weight": torch.rand(edges) + 0.5,
        "edge_attr": torch.rand(edges, EDGE_WIDTH),
        "edge_type": torch.arange(edges) % TYPES,
        "rev": torch.randperm(edges),
        "adj": (torch.rand(nodes, nodes) < 0.3).float(),
    }
    return {name: kinds[name] for name in names}


class Net(torch.nn.Module):
    def __init__(self, layer: torch.nn.Module, call) -> None:
        super().__init__()
        self.layer, self.call = layer, call

    def forward(self, a, b=None, c=None, d=None, e=None):
        return self.call(self.layer, *[given for given in (a, b, c, d, e) if given is not None])


def build(make, names: list[str], call) -> Net:
    net = Net(make(), call or (lambda layer, *given: layer(*given))).eval()
    with torch.no_grad():
        net(*draw(names, *TRACED).values())
        for value in net.parameters():  # zeros and ones would hide a missing term
            value += 0.1 * torch.randn_like(value)
    return net


def export(net: Net, names: list[str], exporter: str) -> onnx.ModelProto:
    axes = {name: AXES.get(name, {0: "edges" if name.startswith("edge") else "nodes"}) for name in names}
    given = tuple(draw(names, *TRACED).values())
    if exporter == "dynamo":
        model = torch.onnx.export(
            net, given, input_names=names, output_names=["out"], dynamic_shapes=list(axes.values())
        ).model_proto
    else:
        file = io.BytesIO()
        torch.onnx.export(
            net, given, file, input_names=names, output_names=["out"], dynamic_axes=axes, opset_version=18, dynamo=False
        )
        model = onnx.load_from_string(file.getvalue())
    for graph in graphs_in(model.graph):
        for part in [graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]:
            del part.metadata_props[:]  # stack traces
            part.doc_string = ""
    return model


def graphs_in(graph: onnx.GraphProto):
    yield graph
    for attribute in (a for node in graph.node for a in node.attribute if a.HasField("g")):
        yield from graphs_in(attribute.g)


def runtime(model: onnx.ModelProto):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda feeds: session.run(["out"], {i.name: feeds[i.name].detach().numpy() for i in session.get_inputs()})[0]


def answer(net: Net, run, feeds: Feeds) -> torch.Tensor:
    with torch.no_grad():
        want = net(*feeds.values())
    got = run(feeds)
    if got.shape != want.shape or not np.abs(got - want.numpy()).max(initial=0) <= 2e-5 * max(
        1, np.abs(got).max(initial=0)
    ):
        raise ValueError("the export gives other numbers than PyG")
    return want


def gradients(net: Net, run, feeds: Feeds) -> Feeds:
    """PyG's, if differences of the export agree with them: ONNX has no `detach`."""
    floats = {name: value.clone().requires_grad_() for name, value in feeds.items() if value.is_floating_point()}
    out = net(*(feeds | floats).values())
    if not floats or not out.requires_grad:
        return {}
    cotangent = torch.randn_like(out)
    grads = dict(zip(floats, torch.autograd.grad(out, list(floats.values()), cotangent, materialize_grads=True)))
    step = {name: 1e-3 * torch.randn_like(value) for name, value in floats.items()}
    ends = [run(feeds | {name: feeds[name] + sign * step[name] for name in step}) for sign in (1, -1)]
    if ends[0].shape != ends[1].shape or ends[0].shape != out.shape:
        return {}
    measured = float(((ends[0] - ends[1]) * cotangent.numpy()).sum()) / 2
    expected = float(sum((grads[name] * step[name]).sum() for name in step))
    if not abs(measured - expected) <= 0.02 * abs(expected):
        return {}
    return {"cotangent": cotangent} | {f"grad/{name}": value for name, value in grads.items()}


def write(path: Path, net: Net, names: list[str], exporter: str) -> dict:
    model = export(net, names, exporter)
    run, used, arrays = runtime(model), [i.name for i in model.graph.input], {}
    for number, size in enumerate(SIZES):
        feeds = draw(names, *size)
        with contextlib.suppress(Exception) if size[1] == 0 else contextlib.nullcontext():
            arrays |= {f"{number}/out/out": answer(net, run, feeds)} | {
                f"{number}/in/{name}": feeds[name] for name in used
            }
        if number == 0:
            found = gradients(net, run, feeds)
            arrays |= {
                f"0/{key}": value for key, value in found.items() if key.removeprefix("grad/") in [*used, "cotangent"]
            }
    entry = {"ops": sorted({node.op_type for graph in graphs_in(model.graph) for node in graph.node})}
    if path.name in WITH_EXTERNAL_DATA:
        entry["external"] = f"{path.name}.onnx.data"
        (path.parent / entry["external"]).unlink(missing_ok=True)
        onnx.external_data_helper.convert_model_to_external_data(model, location=entry["external"], size_threshold=128)
    onnx.save(model, f"{path}.onnx")
    save_file({key: value.contiguous().clone() for key, value in arrays.items()}, f"{path}.safetensors")
    return entry


def too_long(*_) -> None:
    raise TimeoutError("the export took too long")


def main(zoo: str, folder: str, pattern: str = "") -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    signal.signal(signal.SIGVTALRM, too_long)
    index = Path(folder) / "index.json"
    index.parent.mkdir(parents=True, exist_ok=True)
    known = json.loads(index.read_text()) if index.exists() else {}
    for exporter in ("script", "dynamo"):
        for name, (make, inputs, *call) in runpy.run_path(zoo)["ZOO"].items():
            case = f"{name}.{exporter}"
            if not re.search(pattern, case):
                continue
            torch.manual_seed(zlib.crc32(case.encode()))
            signal.setitimer(signal.ITIMER_VIRTUAL, 25)
            try:
                with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                    net = build(make, inputs.split(), *call or [None])
                    known[case] = write(index.parent / case, net, inputs.split(), exporter)
                print(case, "ok", flush=True)
            except Exception as error:
                print(case, "FAILED", type(error).__name__, str(error).strip().split("\n")[0][:110], flush=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            index.write_text(
                "{\n" + ",\n".join(f'"{key}": {json.dumps(entry)}' for key, entry in sorted(known.items())) + "\n}\n"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
