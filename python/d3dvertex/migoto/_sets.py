"""Which files make a mesh."""

import errno
import os
import re
from dataclasses import dataclass
from pathlib import Path

_EXPORTED = re.compile(r"(.+)\.(fmt|ib|vb[0-9]{0,9})", re.I | re.S)
# The draw number comes first, or follows the buffer under the option filename_reg.
_DUMPED = re.compile(r"(?:(.*)-)?(ib|vb[0-9]{1,9})(-[0-9][0-9.]*)?(?:[-=@ ].*)?\.(?:txt|buf)", re.I | re.S)


@dataclass
class FileSet:
    """Files by part: "fmt", "ib", "vb", "vb0"... A part of a dump may have both a .txt and a .buf."""

    given: Path
    name: str
    dumped: bool
    parts: dict[str, list[Path]]

    def slots(self) -> list[int]:
        """The N of each vbN."""
        return sorted(int(part[2:]) for part in self.parts if part[2:].isdigit())

    def find(self, part: str, suffix: str = "") -> Path | None:
        """The one such file, if any. Among several, only the file that was given can be meant."""
        paths = self.parts.get(part, [])
        if self.dumped and any(path.name == self.given.name for path in paths):
            paths = [path for path in paths if path.stem == self.given.stem]
        if len({path.stem for path in paths}) == 1:
            paths = [path for path in paths if path.name.lower().endswith(suffix)]
        if len(paths) > 1:
            names = " and ".join(path.name for path in paths)
            raise ValueError(f"{self.given}: its {part} could be {names}; move all but one away")
        return paths[0] if paths else None

    def need(self, part: str, suffix: str = "", why: str = "") -> Path:
        """Like `find`, but raises FileNotFoundError."""
        if path := self.find(part, suffix):
            return path
        name = f"{self.name}-{part}=*{suffix}" if self.dumped else f"{self.name}.{part}"
        raise FileNotFoundError(f"{self.given}: its partner {name} is missing{why}")


def _parse(name: str) -> tuple[str, bool, str] | None:
    """The set's name, whether it is a dump, and the part."""
    if match := _EXPORTED.fullmatch(name):
        return match[1], False, match[2].lower()
    if match := _DUMPED.fullmatch(name):
        return (match[1] or "") + (match[3] or ""), True, match[2].lower()
    return None


def set_of(path: Path) -> FileSet:
    """The files beside `path` that belong with it. It need not exist itself."""
    parsed = _parse(path.name)
    if parsed is None:
        raise ValueError(
            f"{path} is not named like 3DMigoto's files: NAME.fmt, .vb, .vb0 or .ib, "
            "or PREFIX-vb0=HASH.txt, PREFIX-ib=HASH.txt or their .buf"
        )
    name, dumped, _ = parsed
    parts: dict[str, list[Path]] = {}
    for entry in sorted(os.listdir(path.parent)):
        other = _parse(entry)
        if other and other[1] == dumped and _same_name(path.parent, entry, other[0], name):
            parts.setdefault(other[2], []).append(path.parent / entry)
    return FileSet(path, name, dumped, parts)


def _same_name(folder: Path, entry: str, name: str, wanted: str) -> bool:
    """Letter case counts only where it does for the file system."""
    if name == wanted or name.lower() != wanted.lower():
        return name == wanted
    respelled = folder / (wanted + entry[len(name) :])
    return respelled.exists() and respelled.samefile(folder / entry)


def existing_set(path: str | os.PathLike[str]) -> FileSet:
    """Like `set_of`, for a file that must exist."""
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return set_of(Path(path))


def files(path: str | os.PathLike[str]) -> list[Path]:
    """Every existing file of the set that `path` belongs to, or would."""
    return sorted(file for paths in set_of(Path(path)).parts.values() for file in paths)
