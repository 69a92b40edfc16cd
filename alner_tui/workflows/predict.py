"""Predicting from files to a file, in one reading and in constant memory."""

import gzip
import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import alner_tui
from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Notices, ReadOptions
from alner_tui.formats.plumbing.files import suffix_of, unpacked_name
from alner_tui.formats.plumbing.output import STDOUT, atomic_binary_file, check_output
from alner_tui.formats.plumbing.records import Record, as_line
from alner_tui.formats.plumbing.shares import Shard
from alner_tui.formats.plumbing.tables import TABLES
from alner_tui.formats.reading import read_documents
from alner_tui.learners import Progress, silent
from alner_tui.learners.registry import LEARNERS
from alner_tui.text import Document
from alner_tui.workflows import span_rows
from alner_tui.workflows.phases import PhaseWatcher, unwatched
from alner_tui.workflows.predictor import Predictor, chunks
from alner_tui.workflows.processes.workers import in_workers
from alner_tui.workflows.provenance import short_hash
from alner_tui.workflows.resuming import ENDINGS, Done, Draft, alone, beside

_CHUNKS_A_WORKER = 3  # In hand, so that one slow chunk leaves no worker idle.


@dataclass(frozen=True)
class Job:
    """One run of `predict`: the files to read, the file to write, and the spans to keep."""

    paths: Sequence[Path]
    output: Path
    options: ReadOptions
    least_confidence: float = 0
    overwrite: bool = False
    project: Path | None = None  # The one whose model predicts.
    shard: tuple[int, int] = (1, 1)  # Which, of how many.
    workers: int | None = None  # None: this process, on every core.
    is_omop: bool = False

    def __post_init__(self) -> None:
        if self.output == STDOUT:
            return
        if self.output.exists() and not self.output.is_file():
            raise AlnerError("This is not a plain file.", "Name a file to write.", self.output)
        check_output(self.output, overwrite=self.overwrite, inputs=self.paths, project=self.project)
        for path in (beside(self.output, ending) for ending in ENDINGS):
            check_output(path, overwrite=True, inputs=self.paths, project=self.project)
        is_table = suffix_of(self.output) == ".csv" or self.output.suffix.lower() == ".parquet"
        if suffix_of(self.output) in TABLES and not is_table:
            remedy = "Use .jsonl, .csv or .parquet."
            raise AlnerError("Predictions cannot be written in this form.", remedy, self.output)


def predict(
    predictor: Predictor,
    job: Job,
    notices: Notices,
    watch: PhaseWatcher = unwatched,
    leave_out: Callable[[AlnerError], object] = lambda error: None,
) -> Done:
    """The output takes its name once it is whole. One bad note must not cost a night's work, so
    it goes to `leave_out`."""
    run = _Run(predictor, job, notices, watch, leave_out)
    if job.output == STDOUT:
        with closing(run.pieces(run.documents())) as pieces:
            _stream(pieces, run.table)
        return run.done
    with alone(job.output):
        draft = Draft(job.output, _key(predictor, job))
        with closing(run.pieces(run.resume(draft))) as pieces:
            for data in pieces:
                draft.add(data if run.table else _packed(data, job.output), run.done)
        draft.finish(b"" if run.table or run.done.documents else _packed(b"", job.output))
        check_output(job.output, overwrite=job.overwrite)  # One may have appeared meanwhile.
        if run.table:
            watch("writing", 0)
            with draft.path.open("rb") as lines:
                run.table.write(job.output, map(json.loads, lines), run.done.columns)
        else:
            draft.path.replace(job.output.resolve())
        draft.discard()
    return run.done


class _Chunk(NamedTuple):
    documents: list[Document]
    progress: float  # The share of the input that ends with it.


@dataclass(frozen=True)
class _Marker:
    """It turns a chunk into lines of JSON, so that a parent of workers has little to do."""

    predictor: Predictor
    table: span_rows.SpanTable | None
    least_confidence: float

    def __call__(self, chunk: _Chunk, progress: Progress = silent) -> tuple[bytes, int]:
        """The lines, and the number of spans in them."""
        records, spans = list[Record](), 0
        found = self.predictor.mentions(chunk.documents, progress)
        for document, mentions in zip(chunk.documents, found, strict=True):
            spans += len(kept := [m for m in mentions if m.confidence >= self.least_confidence])
            if self.table:
                records += (self.table.record(document, mention) for mention in kept)
            else:
                records.append(span_rows.native_record(document, kept))
        return "".join(map(as_line, records)).encode(), spans


class _Run:
    """A job under way."""

    def __init__(
        self,
        predictor: Predictor,
        job: Job,
        notices: Notices,
        watch: PhaseWatcher,
        leave_out: Callable[[AlnerError], object],
    ) -> None:
        self._predictor, self._job, self._notices = predictor, job, notices
        self._watch, self._leave_out = watch, leave_out
        self._shard, self._skipped = Shard(*job.shard), list[AlnerError]()
        self.table, self.done = _table(predictor, job), Done()

    def documents(self) -> Iterator[Document]:
        paths, options = self._job.paths, replace(self._job.options, text_only=True, skip_bad=True)
        return read_documents(
            paths, options, self._notices, None, self._skipped, self._check, self._shard
        )

    def _check(self, document: Document) -> None:
        self._predictor.check(document)
        if self.table:
            self.table.check(document)

    def resume(self, draft: Draft) -> Iterator[Document]:
        """The documents that the draft lacks. All of them, if it is from other input."""
        count = draft.done.documents
        if draft.is_usable:
            self._watch("reading", 0)
            documents = self.documents()
            if (seen := Done().after(islice(documents, count))).digest == draft.done.digest:
                self._notices["documents were done already, by a job that was interrupted"] = count
                self.done = seen._replace(spans=draft.done.spans)
                return documents
            self._notices.clear()
            self._skipped.clear()
        self._notices["documents done again, as the model, input or options changed"] = count
        draft.discard()
        return self.documents()

    def pieces(self, documents: Iterable[Document]) -> Generator[bytes]:
        """The rest of the output. `done` keeps step with it."""
        self._watch("predicting", self._shard.progress)
        tasks = (_Chunk(chunk, self._shard.progress) for chunk in chunks(documents))
        with closing(self._marked(tasks)) as results:
            for chunk, (data, spans) in results:
                self.done = self.done.after(chunk.documents, spans)
                yield data
                self._report_skipped()
                self._watch("predicting", chunk.progress)
        self._report_skipped()

    def _marked(self, tasks: Iterable[_Chunk]) -> Generator[tuple[_Chunk, tuple[bytes, int]]]:
        marker = _Marker(self._predictor, self.table, self._job.least_confidence)
        if workers := self._job.workers:
            yield from in_workers(workers, marker, tasks, _CHUNKS_A_WORKER * workers)
            return
        before = self._shard.progress
        for chunk in tasks:
            yield chunk, marker(chunk, partial(self._show, before, chunk.progress))
            before = chunk.progress

    def _show(self, start: float, end: float, share: float) -> None:
        self._watch("predicting", start + share * (end - start))

    def _report_skipped(self) -> None:
        for error in self._skipped:
            self._leave_out(error)
        self._skipped.clear()


def _table(predictor: Predictor, job: Job) -> span_rows.SpanTable | None:
    """None for the native format."""
    suffix = suffix_of(job.output)
    if job.is_omop:
        model = f"{predictor.card.learner} model {short_hash(predictor.card.files)}"
        system = f"alner {alner_tui.__version__}, {model}"
        return span_rows.NoteNlp(system, *job.shard, is_typed=suffix == ".parquet")
    return {".csv": span_rows.CaseList(), ".parquet": span_rows.TypedSpans()}.get(suffix)


def _key(predictor: Predictor, job: Job) -> str:
    """A name for all that the output depends on, but for the input."""
    card, code = predictor.card, sha256()
    for path in sorted(Path(alner_tui.__file__).parent.rglob("*.py")):
        code.update(path.read_bytes())
    libraries = list(map(version, LEARNERS[card.learner].libraries))
    choices = (predictor.mode, predictor.types, job.least_confidence, job.shard, job.is_omop)
    model = card.model_dump(include={"files", "splitting", "context"})
    return short_hash(model, code.hexdigest(), libraries, choices)


def _packed(data: bytes, output: Path) -> bytes:
    """Packed pieces, end to end, are one gzip file."""
    return data if output == unpacked_name(output) else gzip.compress(data, 6, mtime=0)


def _stream(pieces: Iterable[bytes], table: span_rows.SpanTable | None) -> None:
    if table:
        table.write(STDOUT, (json.loads(line) for data in pieces for line in data.splitlines()), ())
        return
    with atomic_binary_file(STDOUT) as stream:
        for data in pieces:
            stream.write(data)
            stream.flush()
