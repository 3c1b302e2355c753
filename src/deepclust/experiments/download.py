"""Fetching a benchmark's files, once."""

from pathlib import Path

import pooch
from filelock import FileLock

from deepclust.errors import InputError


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
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
            pooch.retrieve(url, checksum, fname=path.name, path=path.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = "it did not match its checksum" if "hash" in str(error) else type(error).__name__
            raise InputError(
                f"Could not download {url} ({cause}). Fetch it yourself and save it as {path}."
            ) from error
    return path
