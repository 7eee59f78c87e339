"""Writes ONNX's own node tests, for the ops that strew/onnx runs, in the form that run-onnx.mjs reads.

pip install onnx==1.19.1 safetensors
python node_tests.py FOLDER
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from safetensors.numpy import save_file

OPS = set(
    """
    Abs Acos Add And ArgMax ArgMin Asin Atan BatchNormalization Cast CastLike Ceil Celu Clip Compress Concat Constant
    ConstantOfShape Cos CumSum Div Dropout Einsum Elu Equal Erf Exp Expand EyeLike Flatten Floor GRU Gather
    GatherElements GatherND Gelu Gemm Greater GreaterOrEqual HardSigmoid HardSwish Identity If InstanceNormalization
    IsInf IsNaN LSTM LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax MatMul Max Mean Min Mish Mod Mul Neg
    NonZero Not OneHot Or PRelu Pad Pow RMSNormalization Range Reciprocal ReduceL1 ReduceL2 ReduceLogSumExp ReduceMax
    ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Reshape Round ScatterElements ScatterND Selu Shape
    Sigmoid Sign Sin Size Slice Softmax Softplus Softsign Split Sqrt Squeeze Sub Sum Tan Tanh Tile TopK Transpose Trilu
    Unsqueeze Where Xor
""".split()
)
DTYPES = {"float32", "int32", "int64", "bool"}


def ops_in(graph: onnx.GraphProto) -> set[str]:
    inner = [ops_in(a.g) for node in graph.node for a in node.attribute if a.HasField("g")]
    return {node.op_type for node in graph.node}.union(*inner)


def is_plain(value) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.name in DTYPES


warnings.simplefilter("ignore")
folder, index = Path(sys.argv[1]), {}
folder.mkdir(parents=True, exist_ok=True)
for case in collect_testcases(None):
    graph, (inputs, outputs) = case.model.graph, case.data_sets[0]
    is_left_out = any(word in case.name for word in ("expanded", "training")) or case.model.opset_import[0].version < 13
    if is_left_out or not ops_in(graph) <= OPS or not all(map(is_plain, [*inputs, *outputs])):
        continue
    arrays = {f"0/in/{info.name}": value for info, value in zip(graph.input, inputs)}
    arrays |= {f"0/out/{info.name}": value for info, value in zip(graph.output, outputs)}
    save_file({key: np.array(value, order="C") for key, value in arrays.items()}, folder / f"{case.name}.safetensors")
    onnx.save(case.model, folder / f"{case.name}.onnx")
    index[case.name] = {"ops": sorted(ops_in(graph))}
(folder / "index.json").write_text(json.dumps(index))
print(len(index), "node tests")
