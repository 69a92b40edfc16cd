"""Writing small files, and running commands on them without starting a process."""

import io
import json
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

from alner_tui.cli import app
from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.reading import read_documents


def put(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def row(name, text, *spans, **more):
    keys = ("start", "end", "label", "fragments")
    spans = [dict(zip(keys, span, strict=False)) for span in spans]
    return {"id": name, "text": text, "spans": spans, **more}


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read(*paths, notes=None, **options):
    notes = Counter() if notes is None else notes
    return list(read_documents(paths, ReadOptions(**options), notes))


def mentions(document):
    return [
        (span.label, " ".join(document.text[start:end] for start, end in span.pieces))
        for span in document.spans
    ]


def run(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        app([*map(str, arguments)], standalone_mode=False)
    return SimpleNamespace(out=out.getvalue(), err=err.getvalue())


def project_of(folder, *paths_and_flags):
    run("init", folder)
    run("import", "-p", folder, *paths_and_flags)
    return folder


def export(project, path, format_="jsonl", *flags):
    """The file's documents, and what the command said about it."""
    flags = ("--format", format_, "-o", path, "--overwrite", *flags)
    said = run("export", "annotations", "-p", project, *flags)
    return read(path), said.err
