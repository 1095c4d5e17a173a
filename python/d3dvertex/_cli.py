"""The command's arguments, its four jobs and its errors. It uses only the package's public API."""

import argparse
import errno
import io
import mmap
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any, NoReturn

import d3dvertex as dv
from d3dvertex import migoto

from ._cli_files import check_outputs, map_file, pieces, replacing, require_file
from ._cli_layouts import HELP, label, layout_file, layout_text, parse_layout, storage_text, whole_number
from ._cli_show import describe, table

# What the package raises for bad input. Anything else is a fault of ours, and deserves its traceback.
_REFUSALS = (ValueError, TypeError, LookupError, OverflowError, OSError, RuntimeError, ImportError)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.split())}; see {self.prog} --help\n")


def _number(text: str) -> int:
    try:
        return whole_number(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def _parser() -> _Parser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = _Parser(
        prog="d3dvertex",
        description="Looks at Direct3D vertex buffers, draws them and converts them.",
        epilog="With an unknown file, start with: d3dvertex guess FILE\nEach command has its own --help.",
        **style,
    )
    parser.add_argument("--version", action="version", version=f"d3dvertex {dv.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(job: Any, summary: str, *examples: str, laid_out: bool = True) -> argparse.ArgumentParser:
        name = job.__name__.lstrip("_")
        epilog = "\n".join(["examples:", *(f"  d3dvertex {name} {example}" for example in examples)])
        epilog += f"\n\n{HELP}" if laid_out else ""
        description = re.sub(r"\n +", "\n", job.__doc__ or "")
        sub = commands.add_parser(name, help=summary, description=description, epilog=epilog, **style)
        sub.set_defaults(job=job)
        about = "any file of a 3DMigoto set (.fmt, .vb, .ib, .txt, .buf), or raw bytes with --layout"
        sub.add_argument("file", type=Path, metavar="FILE", help=about if laid_out else "raw vertices")
        add = sub.add_argument_group("raw bytes").add_argument
        add("--offset", type=_number, metavar="BYTES", help="where the first vertex starts (default: 0)")
        if laid_out:
            add("--layout", help="read FILE as raw vertices of this layout")
            add("--count", type=_number, metavar="N", help="how many vertices (default: to the end)")
            add(
                "--stride", type=_number, metavar="BYTES", help="the size of a vertex (default: the layout's)"
            )
            add("--big-endian", action="store_true", default=None, help="as on the Xbox 360, PS3 and Wii U")
        else:
            add("--size", type=_number, metavar="BYTES", help="how much to look at (default: to the end)")
        return sub

    command(
        _guess,
        "propose layouts for a bare vertex buffer",
        "body.buf",
        "ship.vbo --offset 8 --size 19872",
        laid_out=False,
    )
    command(
        _show, "print the layout, the values and what looks wrong", "body.fmt", "body.buf --layout D3DVERTEX"
    )

    add = command(_png, "draw a picture", "body.fmt -o body.png --eye 0 0 -1").add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the PNG file to write")
    add("--size", type=_number, nargs=2, default=(512, 512), metavar=("W", "H"), help="default: 512 512")
    xyz: dict[str, Any] = {"type": float, "nargs": 3, "metavar": ("X", "Y", "Z")}
    add("--eye", help="the direction from the mesh to the camera (default: 1 1 -2)", **xyz)
    add("--up", default=(0, 1, 0), help="the direction that points up (default: 0 1 0)", **xyz)

    examples = "body.fmt --to D3DVERTEX -o plain.fmt", "a.buf --layout 0x112 --to POSITION:FLOAT16_4 -o b.buf"
    add = command(_convert, "write the vertices in another layout", *examples).add_argument
    add("--to", required=True, metavar="LAYOUT", help="the layout to write")
    about = "NAME.fmt writes a 3DMigoto set, with the indices; any other name gets the raw vertices alone"
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=about)
    either = argparse.BooleanOptionalAction
    add("--biased", action=either, help="whether 0..1 stands for -1..1 in directions of an unsigned format")
    about = "scale weights to sum to one, and keep the largest if not all fit; or round each on its own"
    add("--keep-sum", action=either, help=about)
    add("--lossy", action="store_true", help="clamp and round values that do not fit")
    return parser


@contextmanager
def _concerning(subject: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise ValueError(f"{subject}: {_message(error)}") from None


def _open(options: argparse.Namespace) -> dv.Mesh:
    if options.layout is not None:
        return _open_raw(options)
    _check_set(options)
    return migoto.load(options.file)


def _check_set(options: argparse.Namespace) -> None:
    for name in "offset", "count", "stride", "big_endian":
        if getattr(options, name) is not None:
            raise ValueError(f"--{name.replace('_', '-')} is for raw bytes, so it needs --layout")
    path = options.file
    if not path.is_file():
        require_file(path)
    if not any(partner.suffix.lower() in (".fmt", ".txt") for partner in _set_of(path)):
        raise ValueError(
            f"no 3DMigoto .fmt or .txt file describes {path}; give --layout, or try: d3dvertex guess {path}"
        )


def _open_raw(options: argparse.Namespace) -> dv.Mesh:
    """As points, since nothing says how the vertices join."""
    path = options.file
    with _concerning("--layout"):
        layout = parse_layout(options.layout)
        stride = layout.stride if options.stride is None else options.stride
        layout = layout.replace(stride=stride, byteorder="big" if options.big_endian else layout.byteorder)
    offset = options.offset or 0
    data = map_file(path, offset)
    fit, spare = divmod(len(data), layout.stride)
    if spare if options.count is None else options.count > fit:
        raise ValueError(
            f"{path} holds {fit} vertices of {layout.stride} bytes from offset {offset}, and {spare} bytes "
            f"more; check --stride and --offset, or give a --count of at most {fit}"
        )
    return dv.Mesh(dv.VertexArray.from_buffer(layout, data, 0, options.count), None, "pointlist")


def _set_of(path: Path) -> list[Path]:
    try:
        return migoto.files(path)
    except ValueError:  # not named as a set's files are
        return []


def _inputs(options: argparse.Namespace) -> list[Path]:
    return [options.file, *(_set_of(options.file) if options.layout is None else layout_file(options.layout))]


def _guess(options: argparse.Namespace) -> list[str]:
    """Proposes layouts for a bare vertex buffer, best first, each with its
    evidence and the options that give it to show, png and convert. Columns that
    do not prove themselves are left as padding. If the file holds more than the
    vertices, point to them with --offset and --size.
    """
    data = map_file(options.file, options.offset or 0)
    if (options.size or 0) > len(data):
        raise ValueError(
            f"--size {options.size} is more than the {len(data)} bytes that {options.file} has there"
        )
    lines: list[str] = []
    used = data[: options.size]
    for number, (layout, evidence) in enumerate(dv.guess_layouts(used, evidence=True), 1):
        order = ", big-endian" if layout.byteorder == "big" else ""
        lines += ["", f"Guess {number}: stride {layout.stride}{order} ({evidence['stride']})"]
        lines += table([("", label(e), storage_text(e), evidence[e.name]) for e in layout])
        count = len(used) // layout.stride
        place = f" --offset {options.offset}" if options.offset else ""
        place += f" --count {count}" if count * layout.stride != len(data) else ""
        lines.append(f"  --layout {layout_text(layout)}{place}")
    if not lines:
        raise ValueError(
            f"no layout fits {options.file}: that takes 16 or more vertices and little else; "
            "--offset and --size can point to them"
        )
    return lines[1:]


def _show(options: argparse.Namespace) -> list[str]:
    """Prints the layout, each element's range, the first and last vertices, and
    what looks wrong: NaNs, directions that are not of unit length, weights that
    do not sum to one, and indices past the end.
    """
    if options.layout is not None:
        return describe(_open_raw(options).vertices, [], [])
    _check_set(options)
    try:
        mesh = migoto.load(options.file)
    except (ValueError, FileNotFoundError) as error:
        # If the vertices alone load, the fault is in the indices.
        return describe(migoto.load_vertices(options.file), [], [_message(error)])
    notes = [] if mesh.indices is None else [f"{len(mesh.indices)} indices of a {mesh.topology}"]
    return describe(mesh.vertices, notes, [])


def _png(options: argparse.Namespace) -> list[str]:
    """Draws a 3DMigoto set by its indices, or raw vertices as points. The camera
    is left-handed. Needs OpenGL 3.3 and the preview extra (moderngl and Pillow).
    """
    mesh = _open(options)
    check_outputs([options.output], _inputs(options))
    with replacing(options.output) as partial:
        dv.preview.save_png(partial, mesh, size=options.size, eye=options.eye, up=options.up)
    return [f"Drew {len(mesh.vertices)} vertices in {options.output}"]


def _convert(options: argparse.Namespace) -> list[str]:
    """Writes the vertices in another layout. Elements match by name, and those
    that the input lacks get Direct3D's defaults. A value that does not fit is an
    error, which leaves the output as it was.
    """
    with _concerning("--to"):
        layout = parse_layout(options.to)
    mesh, output = _open(options), options.output
    as_set = output.suffix.lower() == ".fmt"
    inputs = _inputs(options) + layout_file(options.to)
    check_outputs([output, *(_set_of(output) if as_set else [])], inputs)
    if as_set:
        layout.to_fmt()  # refuses what a set cannot hold, before the work
        with tempfile.TemporaryFile(dir=output.parent) as file:
            _write_converted(mesh.vertices, layout, file, options)
            file.flush()
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""
            migoto.save(
                dv.Mesh(dv.VertexArray.from_buffer(layout, data), mesh.indices, mesh.topology), output
            )
    else:
        with replacing(output) as partial, partial.open("xb") as file:
            _write_converted(mesh.vertices, layout, file, options)
    # The bones and weights of several elements may have moved into one.
    gone = [e for e in mesh.vertices.layout if e.name not in layout]
    dropped = [label(e) for e in gone if not (e.name.startswith("blend") and e.semantic in layout)]
    dropped += ["the indices"] * (mesh.indices is not None and not as_set)
    without = f", without {', '.join(dropped)}" if dropped else ""
    return [f"Wrote {len(mesh.vertices)} vertices of {layout.stride} bytes to {output}{without}"]


def _write_converted(
    vertices: dv.VertexArray, layout: dv.Layout, file: IO[bytes], options: argparse.Namespace
) -> None:
    how = {"biased": options.biased, "keep_sum": options.keep_sum, "lossy": options.lossy}
    with closing(pieces(vertices, max(vertices.layout.stride, layout.stride), "converting")) as parts:
        for start, piece in parts:
            try:
                file.write(piece.convert(layout, **how).raw)
            except ValueError as error:
                raise ValueError(_in_our_terms(str(error), start)) from None


def _in_our_terms(message: str, start: int) -> str:
    """A piece's error, with rows counted from the first vertex of the file, and keywords as options."""
    message = re.sub(r"(?<=\brow )\d+", lambda row: str(start + int(row[0])), message)
    return re.sub(
        r"\b(biased|keep_sum|lossy)=(True|False)",
        lambda match: ("--" if match[2] == "True" else "--no-") + match[1].replace("_", "-"),
        message,
    )


def _message(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error.args[0]) if isinstance(error, KeyError) else str(error)


def _complain(message: object) -> None:
    print("d3dvertex:", " ".join(str(message).splitlines()), file=sys.stderr)


def _print(lines: list[str]) -> None:
    try:
        print("".join(f"{line}\n" for line in lines), end="", flush=True)
    except OSError as error:
        # What is left in the buffer would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # A closed pipe is EINVAL on Windows.
            raise


def run(arguments: list[str]) -> int:
    """Runs the command, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the code page lacks
    try:
        try:
            with redirect_stdout(io.StringIO()) as said:
                options = _parser().parse_args(arguments or ["--help"])
        except SystemExit as stop:
            _print(said.getvalue().splitlines())
            return int(stop.code or 0)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain(f"warning: {message}")
            _print(options.job(options))
    except _REFUSALS as error:
        _complain(_message(error))
        return 1
    except MemoryError:
        _complain("there is not enough memory")
        return 1
    except KeyboardInterrupt:
        _complain("interrupted")
        return 130
    return 0
