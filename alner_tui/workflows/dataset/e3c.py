"""The `cases` corpus: case reports from E3C, joined to their model-labelled adverse events.

alner ships none of the text. For each file of the corpus, `cases.json` lists the reports' ids, and
each event as `[start, end, [[start, end] of each suspected drug]]`.
"""

import json
import tarfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from alner_tui.errors import AlnerError
from alner_tui.workflows.dataset.fetching import LARGEST_FILE, opened, read_file

EVENTS = Path(__file__).with_name("cases.json")
_REPORTS = "data_collection/English/layer3"


def build_files(origin: str, names: Iterable[str]) -> dict[str, bytes]:
    """Make the named JSONL files from a clone of E3C's repository, or from its `.tar.gz`."""
    events = json.loads(EVENTS.read_bytes())
    paths = {f"{_REPORTS}/{note}.json": note for name in names for note in events[name]}
    if Path(origin).is_dir():
        reports = {note: read_file(origin, path) for path, note in paths.items()}
    else:
        reports = _from_archive(origin, paths)
    try:
        return {
            name: b"".join(_row(note, reports[note], own) for note, own in events[name].items())
            for name in names
        }
    except KeyError, TypeError, ValueError:
        problem = "This is not the published corpus: a case report is missing or damaged."
        raise AlnerError(problem, "Give --from a clone of hltfbk/E3C-Corpus.", origin) from None


def _from_archive(where: str, paths: dict[str, str]) -> dict[str, bytes]:
    """The English reports come early in the archive, so most of it is never downloaded."""
    reports = {}
    with opened(where) as stream, tarfile.open(fileobj=stream, mode="r|gz") as archive:
        for member in archive:
            note = paths.get(member.name.partition("/")[2])
            if note and member.isfile() and (file := archive.extractfile(member)):
                reports[note] = file.read(LARGEST_FILE)
            if len(reports) == len(paths):
                break
    return reports


def _row(note: str, report: bytes, events: Sequence[Any]) -> bytes:
    text = json.loads(report)["text"]
    spans = [
        {"start": start, "end": end, "label": "ADE", "drugs": [text[a:b] for a, b in drugs]}
        for start, end, drugs in events
    ]
    row = {"id": note, "text": text, "spans": spans}
    return f"{json.dumps(row, ensure_ascii=False)}\n".encode()
