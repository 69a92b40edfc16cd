"""Predicting from files to a file, in constant memory, so that a killed job can go on."""

import csv
import gzip
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from alner_tui.errors import AlnerError, unknown
from alner_tui.formats.jsonl import to_record
from alner_tui.formats.plumbing.base import Notices, ReadOptions
from alner_tui.formats.plumbing.files import suffix_of, unpacked_name
from alner_tui.formats.plumbing.output import (
    STDOUT,
    atomic_binary_file,
    atomic_file,
    check_output,
    spreadsheet_safe,
)
from alner_tui.formats.plumbing.records import Record, as_line
from alner_tui.formats.plumbing.tables import TABLES
from alner_tui.formats.reading import read_documents
from alner_tui.text import Document
from alner_tui.text.context import as_attributes, describe_cues
from alner_tui.text.spans import Span, encode_span
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.predictor import Mention, Predictor, chunks, weight
from alner_tui.workflows.provenance import short_hash, versions

CASE_COLUMNS = "patient note section sentence span type confidence start end context drugs".split()


class Done(NamedTuple):
    """How much of a job is finished, which is where it goes on after an interruption."""

    documents: int = 0
    spans: int = 0
    work: int = 0
    size: int = 0  # Of the unfinished output, in bytes.


@dataclass(frozen=True)
class Job:
    """One run of `predict`: the files to read, the file to write, and the spans to keep."""

    paths: Sequence[Path]
    output: Path
    options: ReadOptions
    types: tuple[str, ...] = ()  # Empty: all.
    least_confidence: float = 0
    overwrite: bool = False
    project: Path | None = None  # The one whose model predicts.

    def __post_init__(self) -> None:
        if self.output == STDOUT:
            return
        if self.output.exists() and not self.output.is_file():
            raise AlnerError("This is not a plain file.", "Name a file to write.", self.output)
        check_output(self.output, overwrite=self.overwrite, inputs=self.paths, project=self.project)
        for path in map(self.beside, ("partial", "progress", "lock")):
            check_output(path, overwrite=True, inputs=self.paths, project=self.project)
        if suffix_of(self.output) in TABLES and not self.is_case_list:
            raise AlnerError("Predictions are JSONL or CSV.", "Use .jsonl or .csv.", self.output)

    @property
    def is_case_list(self) -> bool:
        return suffix_of(self.output) == ".csv"

    def beside(self, ending: str) -> Path:
        target = self.output.resolve()
        return target.with_name(f"{target.name}.{ending}")

    def documents(
        self,
        predictor: Predictor,
        notices: Notices | None = None,
        skipped: list[AlnerError] | None = None,
    ) -> Iterator[Document]:
        """One bad note must not cost a night's work, so it is left out and goes to `skipped`."""
        options = replace(self.options, text_only=True, skip_bad=True)
        return read_documents(self.paths, options, notices, None, skipped, predictor.check)

    def keeps(self, mention: Mention) -> bool:
        is_wanted = not self.types or mention.label in self.types
        return is_wanted and mention.confidence >= self.least_confidence


def predict(
    predictor: Predictor,
    job: Job,
    notices: Notices,
    watch: PhaseWatcher = unwatched,
    skipped: list[AlnerError] | None = None,
) -> Done:
    """The output takes its name once it is whole. `skipped` gets the notes that were left out."""
    for name in job.types:
        if name not in (*predictor.model.types, *predictor.card.unlearned):
            raise unknown("entity type", name, predictor.model.types)
    watch("reading", 0)
    key, total, columns = _survey(predictor, job, notices, skipped)

    def show(before: int, work: int = 0, share: float = 0) -> None:
        watch("predicting", (before + share * work) / total)

    def pieces(done: Done) -> Iterator[tuple[bytes, Done]]:
        """The rest of the output, and how much is done with each piece of it."""
        show(done.work)
        for chunk in chunks(islice(job.documents(predictor), done.documents, None)):
            work = sum(map(weight, chunk))
            found = predictor.mentions(chunk, partial(show, done.work, work))
            found = [list(filter(job.keeps, own)) for own in found]
            data = _encoded(job, zip(chunk, found, strict=True), columns, not done.size)
            step = len(chunk), sum(map(len, found)), work, len(data)
            done = Done(*map(sum, zip(done, step, strict=True)))
            yield data, done
            show(done.work)

    if job.output == STDOUT:
        with atomic_binary_file(STDOUT) as stream:
            done = Done()
            for data, so_far in pieces(done):
                stream.write(data)
                done = so_far
        return done
    draft, state = job.beside("partial"), job.beside("progress")
    with _alone(job), draft.open("ab") as file:
        done = _resume(state, key, draft.stat().st_size, notices)
        file.truncate(done.size)
        for data, so_far in pieces(done):
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # The rows must be on disk before the note that says so.
            done = so_far
            with atomic_file(state) as note:
                json.dump({"key": key, "done": done}, note)
        file.close()  # Windows renames no open file.
        check_output(job.output, overwrite=job.overwrite)  # One may have appeared meanwhile.
        draft.replace(job.output.resolve())
        state.unlink()
    return done


def _survey(
    predictor: Predictor, job: Job, notices: Notices, skipped: list[AlnerError] | None
) -> tuple[str, int, list[str]]:
    """A name for all that the output depends on, the work ahead, and the notes' other columns.

    Reading everything first also brings bad input to light before hours are spent.
    """
    digest, total, columns = sha256(), 0, dict[str, object]()
    for document in job.documents(predictor, notices, skipped):
        digest.update(as_line(to_record(document)).encode())
        columns |= document.meta
        total += weight(document)
    card, choices = predictor.card, (predictor.mode, job.types, job.least_confidence)
    model = card.model_dump(include={"files", "splitting", "context"})
    return short_hash(model, versions(card.learner), choices, digest.hexdigest()), total, [*columns]


@contextmanager
def _alone(job: Job) -> Iterator[None]:
    path = job.beside("lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path, timeout=0):
            yield
    except Timeout:
        raise AlnerError("Another job is writing this.", "Wait for it.", job.output) from None
    path.unlink(missing_ok=True)


def _resume(state: Path, key: str, size: int, notices: Notices) -> Done:
    with suppress(OSError, ValueError, KeyError, TypeError):
        said = json.loads(state.read_bytes())
        done = Done(*said["done"])
        if said["key"] == key and done.size <= size:
            notices["documents were done already, by a job that was interrupted"] += done.documents
            return done
        notices["documents done again, as the model, input or options changed"] += done.documents
    state.unlink(missing_ok=True)
    return Done()


Found = Iterable[tuple[Document, list[Mention]]]


def _encoded(job: Job, found: Found, columns: Sequence[str], is_first: bool) -> bytes:
    data = (_cases(found, columns, is_first) if job.is_case_list else _rows(found)).encode()
    # Packed pieces, end to end, are one gzip file.
    return data if job.output == unpacked_name(job.output) else gzip.compress(data, 6, mtime=0)


def _rows(found: Found) -> str:
    def row(m: Mention) -> Record:
        span = Span(m.start, m.end, m.label, attributes=as_attributes(m.cues), drugs=m.drugs)
        cues = {"cues": m.cues} if m.cues else {}
        return encode_span(span) | cues | {"confidence": m.confidence}

    # Nobody has read the text, and a row without spans must not come back as a negative.
    rows = (to_record(d) | {"spans": list(map(row, own)), "labelled": []} for d, own in found)
    return "".join(map(as_line, rows))


def _cases(found: Found, columns: Sequence[str], is_first: bool) -> str:
    writer = csv.writer(text := io.StringIO())
    if is_first:
        text.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
        names = (f"note {name}" if name in CASE_COLUMNS else name for name in columns)
        writer.writerow(map(spreadsheet_safe, (*CASE_COLUMNS, *names)))
    for document, own in found:
        facts = [_cell(document.meta.get(name)) for name in columns]
        for m in own:
            quoted = (" ".join(words.split()) for words in (m.section, m.sentence, m.text))
            row = (document.group, document.id, *quoted, m.label, m.confidence, m.start, m.end)
            writer.writerow(
                map(spreadsheet_safe, (*row, describe_cues(m.cues), "; ".join(m.drugs), *facts))
            )
    return text.getvalue()


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
