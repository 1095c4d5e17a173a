"""Races against another build of d3dvertex, which runs the same cells in a second process.

Two builds cannot share an interpreter. The processes take turns, so that both meet the same machine.
"""

import json
import os
import subprocess
import sys
import timeit
import zlib
from pathlib import Path
from typing import Any

import d3dvertex as dv

from . import matrix, timing
from .targets import DEFAULT, OURS
from .timing import BenchmarkError, Case


def _checksum(case: Case, statement: str) -> int:
    return zlib.crc32(timing.outcome(case, statement).data)


class OtherBuild:
    """The package in a folder. As a timer, it runs the cell that was last prepared."""

    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parent.parent,
            env=os.environ | {"PYTHONPATH": str(folder.resolve()), "D3DVERTEX_SIMD": dv.simd_backend()},
        )
        found = Path(self._ask("path"))
        if found.parent != folder.resolve():
            sys.exit(f"the other process imported {found}, which is not in {folder}")

    def _ask(self, *request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            sys.exit(f"the other build failed at {request}")
        return json.loads(answer)

    def prepare(self, name: str, size: int, case: Case) -> bool:
        """False if that build lacks the cell's format. Raises unless it gives the bytes that we do."""
        checksum = self._ask("prepare", name, size)
        if checksum not in (None, _checksum(case, case.statements[OURS])):
            raise BenchmarkError(f"{name} at {size}: the two builds give different bytes")
        return checksum is not None

    def timeit(self, number: int) -> float:
        """Seconds for so many calls."""
        return float(self._ask("time", number))

    def close(self) -> None:
        """Ends the process."""
        self._process.communicate()


def _serve() -> None:
    timing.steady_allocator()
    cells, timer = {cell.name: cell for cell in matrix.cells()}, timeit.Timer()
    for line in sys.stdin:
        answer: object = None
        match json.loads(line):
            case ["path"]:
                answer = dv.__path__[0]
            case ["prepare", name, size] if name in cells:
                timer = timeit.Timer()  # frees the last cell's arrays
                case = cells[name].build(size)
                # A build from before `lossy=True` did that work in the default call.
                has_lossy = hasattr(dv.VertexArray, "read_skin")
                statement = case.statements[DEFAULT if DEFAULT in case.statements and not has_lossy else OURS]
                answer, timer = _checksum(case, statement), timeit.Timer(statement, globals=case.names)
                del case
            case ["time", number]:
                answer = timer.timeit(number)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
