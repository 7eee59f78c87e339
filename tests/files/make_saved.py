"""Writes saved/, the files of real torch that saved.test.mjs reads. Needs torch, torch_geometric and numpy."""

import argparse
import io
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.nn import GCN

SAVED = Path(__file__).parent / "saved"


def saved(value: Any, **options: Any) -> bytes:
    buffer = io.BytesIO()
    torch.save(value, buffer, **options)
    return buffer.getvalue()


def assorted() -> dict[str, Any]:
    tagged = torch.tensor([1.0, 2.0])
    tagged.note = "an attribute changes how it is pickled"  # type: ignore[attr-defined]
    loop = argparse.Namespace()
    loop.itself = ([],)
    loop.itself[0].append(loop.itself)
    return {
        "conjugate": torch.tensor([1 + 2j, 3 - 4j], dtype=torch.complex128).conj(),
        "negated": torch.tensor([1 + 2j, 3 - 4j]).conj().imag,
        "windows": torch.arange(5, dtype=torch.int16).unfold(0, 3, 2),
        "wide": torch.arange(120.0).view(3, 40)[::2, 3:23],
        "unsigned": torch.arange(6).to(torch.uint16).view(2, 3).T[1:],
        "tagged": tagged,
        "edges": {("user", "rates", "movie"): torch.tensor([7])},
        "keys": {None: 1, True: 2, -3: 3, 0.5: 4, (1,): 5, ("a", (2, False)): 6, "\ufeff✓": "\ufeff😀"},
        "ids": {np.int64(1): 1, np.int64(2): 2},
        "ints": [2**53 - 1, -(2**31) - 1, 2**64 - 1, -(2**70)],
        "flags": [True, False],
        "loop": loop,
        "others": [
            np.float32(1),
            bytes(300),
            bytearray(2),
            frozenset([1]),
            defaultdict(list, a=[1]),
            torch.Size([2]),
            torch.empty(2, device="meta"),
            torch.eye(2).to_sparse_csr(),
        ],
    }


def as_zip64(file: bytes) -> bytes:
    """Deflated, with the records that a file of over 4 GiB has."""
    buffer = io.BytesIO()
    with patch("zipfile.ZIP64_LIMIT", 10), zipfile.ZipFile(io.BytesIO(file)) as old:
        with zipfile.ZipFile(buffer, "w") as new:
            for name in old.namelist():
                new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    # The directory's offset, in the last record, is then left to the zip64 one.
    return buffer.getvalue()[:-6] + b"\xff\xff\xff\xff\0\0"


def main() -> None:
    torch.manual_seed(0)
    hetero = HeteroData()
    hetero["user"].x = torch.ones(1, 1)
    files = {f"protocol-{number}.pt": saved(assorted(), pickle_protocol=number) for number in (1, 2, 3, 5)}
    files["zip64.pt"] = as_zip64(files["protocol-2.pt"])
    files["protocol-0.pt"] = saved({"a": torch.ones(1)}, pickle_protocol=0)
    files["model-protocol-1.pt"] = saved(GCN(1, 1, 1), pickle_protocol=1)
    files["batch.pt"] = saved(Batch.from_data_list([Data(x=torch.ones(1, 1))]))
    files["hetero-data.pt"] = saved(hetero)
    files["sparse.pt"] = saved(torch.eye(2).to_sparse())
    files["float8.pt"] = saved({"a": torch.ones(1).to(torch.float8_e4m3fn)})
    table = torch.ones(2, 2)
    files["tied.pt"] = saved({"emb.weight": table, "out.weight": table.detach(), "copy.weight": table.clone()})
    torch.serialization.set_crc32_options(False)
    files["no-checksums.pt"] = saved(assorted())
    for name, content in files.items():
        (SAVED / name).write_bytes(content)


if __name__ == "__main__":
    main()
