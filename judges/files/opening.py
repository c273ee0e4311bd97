"""Opens a file whatever its compression and encoding."""

import gzip
import hashlib
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judges.errors import InputError
from judges.files.decoding import decode

# The limits lie far above real use, so that a wrong file is refused before it exhausts the machine.
MAX_DEPTH = 100
MAX_ANSWER = 1_000_000
_DEFAULT_MEGABYTES = 512
_STREAMED_FACTOR = 16
_CHUNK = 1 << 20


def check_size(size: int, path: Path, *, unpacked: bool = False, streamed: bool = False) -> None:
    setting = os.environ.get("JUDGES_MAX_MB", str(_DEFAULT_MEGABYTES))
    if not setting.isdecimal():
        raise InputError(f"JUDGES_MAX_MB is {setting!r}.", fix="Set it to a whole number of megabytes.")
    megabytes = int(setting) * (_STREAMED_FACTOR if streamed else 1)
    if size > megabytes << 20:
        raise InputError(
            f"{'unpacks to more' if unpacked else 'is larger'} than the limit of {megabytes:,} MB.",
            file=path,
            fix="Drop bulky fields such as chat histories, or raise the limit with JUDGES_MAX_MB.",
        )


def too_deep(path: Path) -> InputError:
    return InputError(
        f"is nested more than {MAX_DEPTH} levels deep, which is the limit.",
        file=path,
        fix="Save the items as a plain list of objects.",
    )


@contextmanager
def open_bytes(path: Path, *, streamed: bool = False) -> Iterator[io.BufferedIOBase]:
    """The file's content, unpacked if it is gzip. A failure while reading names the file."""
    try:
        check_size(path.stat().st_size, path, streamed=streamed)
        with path.open("rb") as stream:
            if not stream.peek(2).startswith(b"\x1f\x8b"):
                yield stream
                return
            with gzip.GzipFile(fileobj=stream) as unpacked:
                # Measured first and kept nowhere, so that an oversized file costs no memory.
                while unpacked.read(_CHUNK):
                    check_size(unpacked.tell(), path, unpacked=True, streamed=streamed)
                unpacked.seek(0)
                yield unpacked
    except FileNotFoundError:
        raise InputError("there is no such file.", file=path, fix="Check the path and the current folder.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"the gzip data is cut short or damaged ({error}).", file=path, fix="Copy or download the file again."
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror}.", file=path, fix="Give the path of a file that you may read."
        ) from None


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read()


def read_text(path: Path) -> str:
    """The file's text, with its line endings as they are."""
    text, _ = decode(read_bytes(path), path)
    return text


@contextmanager
def open_archive(content: bytes, path: Path) -> Iterator[zipfile.ZipFile]:
    """A workbook's or an Inspect log's ZIP archive."""
    if sys.version_info < (3, 14):
        import zipfile_zstd  # noqa: F401  (teaches zipfile the compression that Inspect uses)

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), path, unpacked=True)
            yield archive
    except InputError:
        raise
    except Exception as error:  # Each decompressor and XML parser has errors of its own.
        raise InputError(
            f"the archive is cut short or damaged ({error}).", file=path, fix="Save or download the file again."
        ) from None


def file_hash(path: Path) -> str:
    """The file's SHA-256. A pipe cannot be read twice, so it has none."""
    if not path.is_file():
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
