"""Fetching a benchmark's files, once."""

import re
import zipfile
from pathlib import Path

import pooch
import requests
from filelock import FileLock
from tqdm import tqdm
from urllib3 import Retry

from deepclust.errors import InputError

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
    if archive.getinfo(member).file_size > MAX_BYTES:
        raise InputError(f"{member} would unpack to more than {MAX_BYTES / 1e6:,.0f} MB.")
    return archive.read(member)
