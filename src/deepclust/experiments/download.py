"""Fetching a benchmark's files, once."""

import re
import shutil
import tarfile
import zipfile
from pathlib import Path

import pooch
import requests
from filelock import FileLock
from tqdm import tqdm
from urllib3 import Retry

from deepclust.errors import InputError
from deepclust.storage.files import replacing

MAX_BYTES = 4_000_000_000
"""The most that one file may hold, as it is fetched or once it is unpacked."""
TIMEOUT_SECONDS = 30
RETRY = Retry(total=3, backoff_factor=1, status_forcelist=[429, 500, 502, 503, 504], retry_after_max=60)


def fetch(url: str, path: Path, checksum: str | None = None) -> Path:
    """Return `path`, downloading it first if it is absent. A file that the user put there is taken as it is.

    pooch writes to a temporary name and checks `checksum` before the file appears.
    """
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    with FileLock(path.parent / ".download.lock"):
        try:
            pooch.retrieve(url, checksum, fname=path.name, path=path.parent, downloader=_download)
        except (OSError, ValueError) as error:
            cause = "it did not match its checksum" if "hash" in str(error) else type(error).__name__
            raise InputError(
                f"Could not download {url} ({error if isinstance(error, InputError) else cause}). "
                f"Fetch it yourself and save it as {path}."
            ) from error
    return path


def _download(url: str, path: str, _: object) -> None:
    with requests.Session() as session, Path(path).open("wb") as file:
        session.mount(url, requests.adapters.HTTPAdapter(max_retries=RETRY))
        response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        size = int(response.headers.get("content-length", 0)) or None
        with tqdm(total=size, unit="B", unit_scale=True, leave=False) as bar:
            for chunk in response.iter_content(2**16):
                if not file.tell() and re.match(rb"(?i)\W*<(!doctype|html|head|body)", chunk):
                    raise InputError("the server sent a web page instead")
                bar.update(file.write(chunk))
                if file.tell() > MAX_BYTES:
                    raise InputError(f"it is over {MAX_BYTES / 1e6:,.0f} MB")


def unpacked(archive: zipfile.ZipFile, member: str) -> bytes:
    """Return one file of an archive. zipfile gives no more than the size that the archive states."""
    _check_size(member, archive.getinfo(member).file_size)
    return archive.read(member)


def fetch_members(url: str, checksum: str, folder: Path, names: list[str]) -> list[Path]:
    """Return some files of `folder`. Any that is absent comes from a tar archive of the folder.

    Only these files are unpacked, and the archive has no say in where they go.
    """
    paths = {f"{folder.name}/{name}": folder / name for name in names}
    lacking = {member: path for member, path in paths.items() if not path.exists()}
    if lacking:
        with tarfile.open(fetch(url, folder.parent / url.rpartition("/")[2], checksum)) as archive:
            for member in archive:
                path = lacking.get(member.name.removeprefix("./"))
                if path and member.isfile():
                    _unpack(archive, member, path)
    return list(paths.values())


def _unpack(archive: tarfile.TarFile, member: tarfile.TarInfo, path: Path) -> None:
    _check_size(member.name, member.size)
    content = archive.extractfile(member)
    assert content is not None
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as temporary, temporary.open("wb") as file:
        shutil.copyfileobj(content, file)


def _check_size(member: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{member} would unpack to more than {MAX_BYTES / 1e6:,.0f} MB.")
