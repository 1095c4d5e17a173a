"""Writes reference.npz and fvf.json here: a small part of the full reference data.

Usage: python select_reference.py FOLDER

FOLDER holds what DirectXMath 3.21b on x64 stored and loaded, and the element lists of FVF codes.
"""

import json
import sys
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def choose(portable, edge, spread):
    """The leading edge cases, an even spread, and some rows on which DirectXMath's builds disagree."""
    quirks = np.flatnonzero(~portable[edge:]) + edge
    return np.unique(
        np.r_[:edge, edge : len(portable) : len(portable) // spread, quirks[:: 1 + len(quirks) // 30]]
    )


def main(folder):
    arrays = {}
    for path in sorted(folder.glob("XM*.npz")):
        if path.stem.endswith("_XR"):
            continue
        full = np.load(path)
        stores, loads = choose(full["store_portable"], 64, 90), choose(full["load_portable"], 16, 30)
        stores = stores[~full["store_undefined"][stores]]
        for key in ("store_in", "store_out", "load_in", "load_out"):
            arrays[f"{path.stem}.{key}"] = full[key][stores if key.startswith("store") else loads]
    colour = json.loads((folder / "xmcolor_thresholds.json").read_text())
    arrays.update({key: np.array(colour[key], np.uint32) for key in ("thresholds", "load")})
    np.savez_compressed(HERE / "reference.npz", **arrays)

    listed = {c["hex"]: c["expected_elements"] for c in json.loads((HERE / "fvf.json").read_text())["cases"]}
    cases = json.loads((folder / "fvf.json").read_text())["cases"]
    kept = [{key: case[key] for key in ("hex", "stride", "expected_elements")} for case in cases]
    for case in kept:  # Five weights with no index flag are FLOAT4 weights and a FLOAT1 index to the runtime.
        if case["stride"] != "invalid" and case["expected_elements"] == "invalid":
            case["expected_elements"] = listed[case["hex"]]
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in kept)
    (HERE / "fvf.json").write_text('{"cases":[\n' + lines + "\n]}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
