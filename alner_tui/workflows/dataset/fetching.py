"""Reading a published file, from the web or from a folder."""

import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from tarfile import TarError
from typing import IO

from alner_tui.errors import AlnerError

LARGEST_FILE = 50_000_000  # Bytes.


@contextmanager
def opened(where: str) -> Iterator[IO[bytes]]:
    """Open a URL or a path. A failure while it is read is reported too."""
    try:
        with (
            urllib.request.urlopen(where, timeout=30)
            if where.startswith(("http://", "https://"))
            else Path(where).open("rb") as file
        ):
            yield file
    except (OSError, HTTPException, ValueError, TarError) as error:
        reason = getattr(error, "reason", None) or getattr(error, "strerror", None) or error
        remedy = "With no internet here, fetch the files elsewhere and give --from FOLDER."
        raise AlnerError(f"This could not be read: {reason}.", remedy, where) from None


def read_file(origin: str, name: str) -> bytes:
    with opened(f"{origin.rstrip('/')}/{name}") as file:
        return file.read(LARGEST_FILE)


def read_files(origin: str, names: Iterable[str]) -> dict[str, bytes]:
    return {name: read_file(origin, name) for name in names}
