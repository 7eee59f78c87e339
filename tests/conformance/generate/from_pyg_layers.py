"""Cases for `strew/nn`'s layers, answered by PyG in float64. ../layers has the format, and this script's parts."""

import argparse
import sys
import warnings
from pathlib import Path

import torch
from corpus import encode, write

sys.path.append(str(Path(__file__).resolve().parents[1] / "layers" / "generate"))

from dealer import Dealer
from new_layers import new_record, new_specs
from oracle import stand_in_for_torch_cluster
from plans import conv_plans, dense_plans, model_plans, norm_plans
from records import record
from refusals import errors


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes the layer cases, whose answers come from PyG.")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    warnings.filterwarnings("ignore", message="There exist node types|The type .* contains invalid characters")
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    stand_in_for_torch_cluster()
    deal = Dealer(options.seed)
    families = {"convs": conv_plans, "dense": dense_plans, "norms": norm_plans, "models": model_plans}
    files = {name: [record(deal, plan) for plan in plans(deal)] for name, plans in families.items()}
    files |= {"errors": list(errors(deal)), "new": [new_record(label, spec) for label, spec in new_specs(deal)]}
    for name, cases in files.items():
        write(options.out / f"{name}.json", encode(cases))


if __name__ == "__main__":
    main()
