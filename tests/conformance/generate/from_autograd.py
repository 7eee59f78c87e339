"""Writes the gradient cases, whose answers come from torch.autograd and torch.optim in float64."""

import argparse
import json
from pathlib import Path

import torch
from autograd_format import Values, error_case, gradient_case
from autograd_ops import op_calls
from autograd_programs import errors, losses, programs
from autograd_training import MODELS, real_run, trajectories
from corpus import write

DATA = Path(__file__).resolve().parents[2] / "data"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", choices=MODELS, help="also train this model, and write training.json")
    options = parser.parse_args()
    torch.set_num_threads(1)

    d = Values(options.seed)
    files = {
        "ops": [gradient_case(d, f"{call['op']}/{label}", call) for label, call in op_calls(d)],
        "programs": [gradient_case(d, f"program/{label}", f, weighted=False) for label, f in programs(d)],
        "losses": [gradient_case(d, f"{call['train']}/{label}", call) for label, call in losses(d)],
        "errors": [error_case(f"error/{label}", f, code) for label, f, code in errors(d)],
        "optimizers": list(trajectories(d)),
    }
    (options.out / "cases").mkdir(parents=True, exist_ok=True)
    for name, records in files.items():
        write(options.out / "cases" / f"{name}.json", sorted(records, key=lambda record: record["name"]))
    if options.model:
        spec = real_run(options.model, options.seed, DATA)
        (options.out / "training.json").write_text(json.dumps(spec, indent=1) + "\n")


if __name__ == "__main__":
    main()
