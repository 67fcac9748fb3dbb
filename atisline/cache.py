"""Folders of compiled files, built once and named by the content that they came from."""

import errno
import hashlib
import json
import logging
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from atisline.errors import UserError

BLOCK_BYTES = 2**20
UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENOTDIR)

log = logging.getLogger(__name__)


def content_key(parts: Iterable[bytes | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:24]


def cached_folder(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, first having `build` fill it if it is missing or damaged.

    The folder appears whole or not at all, and processes that start together build it once.
    """
    if is_intact(folder):
        return folder
    from filelock import FileLock  # it loads asyncio, which no worker needs

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not is_intact(folder):
                _rebuild(folder, build)
    except OSError as error:
        if error.errno not in UNWRITABLE:
            raise
        raise UserError(f"cannot fill {folder} in the cache: {error}. See --cache-dir") from error
    return folder


def is_intact(folder: Path) -> bool:
    """Whether the files are as they were built. Native code would crash on them, or mishear."""
    try:
        listed: dict[str, int] = json.loads(_contents_file(folder).read_bytes())
        return folder.is_dir() and all(
            file_checksum(folder / name) == listed[name] for name in listed
        )
    except (OSError, ValueError, TypeError):
        return False


def _rebuild(folder: Path, build: Callable[[Path], None]) -> None:
    if folder.exists():
        log.warning("%s is damaged, and is made again", folder)
    prefix = f"{folder.name}.draft-"
    for abandoned in folder.parent.glob(f"{prefix}*"):  # by a process that was killed
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        build(draft)
        if folder.exists():
            shutil.rmtree(folder)
        _list_contents(draft, _contents_file(folder))
        draft.rename(folder)


def _contents_file(folder: Path) -> Path:
    return Path(f"{folder}.contents")


def _list_contents(folder: Path, listing: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file())
    checksums = {path.relative_to(folder).as_posix(): file_checksum(path) for path in files}
    listing.write_text(json.dumps(checksums), encoding="ascii")


def file_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
