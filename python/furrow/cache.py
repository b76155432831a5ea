"""Compiled kernels, named by a hash of all that went into them. Ranks on many hosts may share the directory:
an entry appears in one rename, and ends with its own checksum, so nothing needs a lock."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from furrow import _core
from furrow.progress import log

HEADERS = Path(_core.__file__).parent / "include"
CHECKSUM_BYTES = hashlib.sha256().digest_size


def digest(*parts: str | bytes) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(os.fsencode(part)).digest())
    return whole.hexdigest()[:32]


@functools.cache
def digest_of_headers() -> str:
    files = sorted(path for path in (HEADERS / "furrow").rglob("*") if path.is_file())
    return digest(*(part for path in files for part in (str(path.relative_to(HEADERS)), path.read_bytes())))


@functools.cache
def private_directory(place: Path) -> Path | None:
    """Whoever can write there can run code as this user."""
    try:
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
        facts = place.stat()
        if facts.st_uid == os.geteuid() and not facts.st_mode & 0o022:
            return place
        why = "others can write to it"
    except OSError as error:
        why = error.strerror or str(error)
    log.warning("kernels are not cached in %s (%s); set FURROW_CACHE to a directory of your own", place, why)
    return None


def directory() -> Path | None:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return private_directory(Path(os.environ.get("FURROW_CACHE") or Path(caches, "furrow")).absolute())


def checksum(entry: Path, content: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + content).digest()


def read(entry: Path) -> bytes | None:
    try:
        stored = entry.read_bytes()
    except OSError:  # Among them NFS's for an entry that another host has just replaced.
        return None
    content = stored[:-CHECKSUM_BYTES]
    return content if stored[-CHECKSUM_BYTES:] == checksum(entry, content) else None


def write(entry: Path, content: bytes) -> None:
    temporary = entry.with_name(f".{os.urandom(12).hex()}")
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content + checksum(entry, content))
        temporary.replace(entry)
    except OSError as error:
        log.warning("the kernel is not cached: %s", error)
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def name_of(source: str, flags: list[str]) -> str:
    return digest(source, digest_of_headers(), *flags)


def fetch(source: str, flags: list[str], compiler: str, build: Callable[[], bytes]) -> bytes:
    """What `build` gives, which the `compiler` so described makes of the source with those flags."""
    place = directory()
    if place is None:
        return build()
    entry = place / f"{name_of(source, flags)}-{digest(compiler)}"
    content = read(entry)
    if content is None:
        content = build()
        write(entry, content)
    return content


def fetch_any(source: str, flags: list[str]) -> bytes | None:
    """For a node with no compiler: what any other has made. All give the same bits."""
    place = directory()
    entries = sorted(place.glob(f"{name_of(source, flags)}-*")) if place else []
    return next(filter(None, map(read, entries)), None)
