"""Whatever the user named becomes plain local files: unpacked, downloaded or taken from standard input."""

import gzip
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

from arena._core import limits
from arena._core.errors import ArenaError

#: The files of a folder that are read.
SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")


@dataclass(frozen=True)
class File:
    label: str
    name: PurePosixPath  # without .gz
    path: Path
    in_folder: bool = False


def local_files(source: str | os.PathLike[str], scratch: Path) -> Iterator[File]:
    label = os.fspath(source)
    path = Path(label).expanduser()
    try:
        if label == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise ArenaError('"-" reads standard input, and nothing is piped in. Name a file instead.')
            yield _unpacked("standard input", "stdin", _spool(sys.stdin.buffer, "-", scratch), scratch)
        elif label.lower().startswith(("http://", "https://")):
            yield _download(label, scratch)
        elif path.is_dir():
            for member in _members(path):
                yield _unpacked(str(member), member.name, member, scratch, in_folder=True)
        elif path.is_file():
            yield _unpacked(label, path.name, path, scratch)
        else:
            with path.open("rb") as pipe:  # such as the shell's <(command)
                yield _unpacked(label, path.name, _spool(pipe, label, scratch), scratch)
    except FileNotFoundError:
        raise ArenaError(f"{label}: there is no such file. Check the name and the folder.") from None
    except OSError as error:
        raise ArenaError(f"{label} could not be read: {error.strerror or error}.") from None


def _members(folder: Path) -> list[Path]:
    if (folder / "arena.toml").exists():
        raise ArenaError(f"{folder} is a study. Use --study {folder}, or export it and name the export.")
    members = [
        path
        for path in sorted(folder.iterdir())
        if path.name.lower().removesuffix(".gz").endswith(SUFFIXES)
        and not path.name.startswith((".", "~$"))
        and path.is_file()
    ]
    if not members:
        raise ArenaError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}. Name a file.")
    return members


def _download(address: str, scratch: Path) -> File:
    import http.client
    import urllib.request

    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise ArenaError(f"The address is not valid: {error}.") from None
    # A password or a signed query is a secret, so messages leave them out.
    label = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    if parts.username is not None:
        raise ArenaError(f"{label}: an address cannot hold a login. Download the file, and name the copy.")
    opener = urllib.request.OpenerDirector()  # unlike `urlopen`, it follows no redirect to FTP
    for handler in (
        urllib.request.ProxyHandler,
        urllib.request.UnknownHandler,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPRedirectHandler,
        urllib.request.HTTPDefaultErrorHandler,
        urllib.request.HTTPErrorProcessor,
    ):
        opener.add_handler(handler())
    try:
        with opener.open(address, timeout=60) as response:
            _check_size(response.length or 0, label)
            path = _spool(response, label, scratch)
            if response.length:
                raise ArenaError(f"{label}: the download broke off. Try again.")
    except (http.client.InvalidURL, ValueError):
        raise ArenaError(f"{label} is not a valid address. Copy it from the browser's address bar.") from None
    except (OSError, http.client.HTTPException) as error:
        raise ArenaError(f"{label} could not be downloaded: {error}. Check the address.") from None
    return _unpacked(label, unquote(PurePosixPath(parts.path).name) or "download", path, scratch)


def _unpacked(label: str, name: str, path: Path, scratch: Path, *, in_folder: bool = False) -> File:
    _check_size(path.stat().st_size, label)
    with path.open("rb") as stream:
        packed = stream.read(2) == b"\x1f\x8b"
    if packed:
        try:
            with gzip.open(path) as contents:
                path = _spool(contents, label, scratch, packed_size=path.stat().st_size)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ArenaError(f"{label} is a damaged gzip file ({error}). Get a whole copy.") from None
    return File(label, PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name), path, in_folder)


def _spool(stream: IO[bytes] | BufferedIOBase, label: str, scratch: Path, *, packed_size: int = 0) -> Path:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy:
        while chunk := stream.read(2**20):
            copy.write(chunk)
            _check_size(copy.tell(), label)
            if packed_size:
                check_packing(copy.tell(), packed_size, label)
    return Path(copy.name)


def check_packing(size: int, packed_size: int, label: str) -> None:
    """Real tables shrink far less than the limit allows, and one huge cell far more."""
    if size > max(limits.PACKED_BYTES, limits.PACKING * packed_size):
        raise ArenaError(
            f"{label} unpacks to over {limits.PACKING} times its size, as one huge cell or endless copies of "
            f"a "
            "row would. If it is a real table, unpack it and import it as CSV or JSON Lines."
        )


def _check_size(size: int, label: str) -> None:
    if size > limits.FILE_BYTES:
        raise ArenaError(f"{label} holds over {limits.FILE_BYTES / 2**30:g} GB. Split it into smaller files.")
