"""What each kind of cell has to reach, and how a set of times is scored against that."""

from collections.abc import Callable
from dataclasses import dataclass

OURS = "d3dvertex"  # with `lossy=True` where the peers clamp without checking
DEFAULT = "default"  # the same call with no options; shown, but scored only in the rows for checks
LOSSY = "lossy"  # the yardstick of those rows, in which OURS is the default call
HAND = "hand loop"
OTHER = "other build"  # only with --against
FROM_MEMORY = 1_000_000  # vertices from which the from-memory targets apply
FEW = 100  # vertices at which the cost of a call shows

# Each name that a target uses stands for the fastest of these contenders.
GROUPS = {
    "fastest peer": ("NumPy", "Numba", "Numba parallel"),
    "Numba": ("Numba", "Numba parallel"),
    "memcpy": ("memcpy", "memcpy x2"),
}

# A target is met by any one of its alternatives; an alternative, by reaching all of its speed ratios.
Target = list[dict[str, float]]

PACK, UNPACK, BUILD, CONVERT = "pack XMCOLOR", "unpack XMCOLOR", "from_fields D3DLVERTEX", "convert 28<->48"
CONVERTS, MOVES, ONE_VERTEX = "other conversions", "byte moves", "one vertex"
CHECKS, CHECKS_NEW = "checks, existing output", "checks, new output"
MEANING, LIMITER = "skins, biased, where", "write_skin 8 to 4"

_COLOURS: Target = [{"fastest peer": 1.5}, {"memcpy x2": 1 / 1.1}]
_LEVEL: Target = [{"NumPy": 1}]
# Row -> (in cache, from memory). Other rows only have to be level with NumPy.
_ROWS: dict[str, tuple[Target, Target]] = {
    PACK: ([{"fastest peer": 2}], _COLOURS),
    UNPACK: ([{"Numba": 1}], _COLOURS),
    ONE_VERTEX: ([{"ufunc": 1 / 1.5}], []),
    CHECKS: ([{LOSSY: 1 / 1.5}],) * 2,
    CHECKS_NEW: ([{LOSSY: 1 / 1.15}],) * 2,
    MEANING: ([{"NumPy": 5.0}],) * 2,
    LIMITER: ([{"NumPy": 10.0}],) * 2,
}
# Row -> speed beside the hand loop: (in cache with AVX-512, in cache with AVX2, from memory).
_FROM_CPP = {PACK: (2, 2, 1.5), UNPACK: (2, 2, 1.5), BUILD: (1.4, 1, 1), CONVERT: (1, 0.8, 1.2)}


@dataclass
class Result:
    """One line of the report. `score` is what was reached over what was asked: 1 or more meets the target.

    It is None for a cell that has no target.
    """

    name: str
    size: int
    row: str
    score: float | None
    verdict: str
    seconds: dict[str, float]


Job = tuple[str, int, Callable[[], Result | None]]  # name, size, and a run that gives None if untimed


def target_of(row: str, size: int) -> Target:
    """The target of a row of calls from Python at a size."""
    target = _ROWS.get(row, (_LEVEL, _LEVEL))[size >= FROM_MEMORY]
    if row == ONE_VERTEX:
        return target
    other = 2 if size == FEW and row in (BUILD, CONVERT) else 1 / 1.15
    return [needs | {OTHER: other} for needs in target]


def target_from_cpp(row: str, size: int, backend: str) -> Target:
    """The same from C++. Backends that are narrower than the hand loops' instruction set have none."""
    if backend not in ("avx512", "avx2"):
        return []
    return [{HAND: _FROM_CPP.get(row, (1, 1, 1))[2 if size >= FROM_MEMORY else backend == "avx2"]}]


def judge(name: str, size: int, row: str, target: Target, seconds: dict[str, float]) -> Result:
    """Scores a cell by the weakest ratio of its best alternative. The other build counts only if it ran."""

    def score(group: str, wanted: float) -> tuple[float, str]:
        peer = min((p for p in GROUPS.get(group, (group,)) if p in seconds), key=seconds.__getitem__)
        ratio = seconds[peer] / seconds[OURS]
        return ratio / wanted, f"{ratio:.2f}x {peer} (target {wanted:.3g}x)"

    def weakest(needs: dict[str, float]) -> tuple[float, str]:
        return min(
            score(group, wanted) for group, wanted in needs.items() if group != OTHER or OTHER in seconds
        )

    best, verdict = max(map(weakest, target)) if target else (None, "no target")
    return Result(name, size, row, best, verdict, seconds)
