import csv
import gzip
import io
import json
import re
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alner_tui.formats.plumbing.base import ReadOptions
from alner_tui.formats.plumbing.shares import Shard, row_start
from alner_tui.formats.reading import read_documents
from tests.formats.tools import lines, put

TEXTS = ['Said "no",\r\n"more", 5" tall\n', "Rash, café", "a,b,c\nd,e,f\n", '"', "Stable."]


def notes(count, padding=0):
    return [
        {"id": str(n), "text": TEXTS[n % 5] + "x" * padding, "doc": f"p{n // 3}"}
        for n in range(count)
    ]


def as_csv(rows, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_parquet(rows):
    table, file = pyarrow.Table.from_pylist(rows), io.BytesIO()
    pyarrow.parquet.write_table(table, file, len(rows) // 16 + 1, compression="none")
    return file.getvalue()


SAVED = {
    "notes.jsonl": lambda rows: lines(*rows),
    "notes.csv": as_csv,
    "notes.parquet": as_parquet,
    "quoted.tsv": lambda rows: as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "windows.csv": lambda rows: as_csv(rows, delimiter=";").encode("cp1252"),
    "wide.csv": lambda rows: as_csv(rows).encode("utf-16"),
    "titled.csv": lambda rows: "An export\n\n" + as_csv(rows),
    "cut.csv": lambda rows: as_csv([row | {"line": 1} for row in rows]),
    "list.json": lambda rows: json.dumps(rows, indent=1),
    "notes.jsonl.gz": lambda rows: gzip.compress(lines(*rows).encode()),
}


def read(path, *shard, skipped=None):
    options = ReadOptions(text_only=True, skip_bad=True)
    return list(read_documents([path], options, skipped=skipped, shard=Shard(*shard)))


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("count", [2, 3, 70])
def test_each_note_falls_to_one_shard(tmp_path, name, count):
    path = put(tmp_path / name, SAVED[name](notes(50)))
    shards = [read(path, number, count) for number in range(1, count + 1)]
    found = sorted((d for shard in shards for d in shard), key=lambda d: int(d.id))
    assert [{"id": d.id, "text": d.text, "doc": d.group} for d in found] == notes(50)
    assert count > 3 or all(shards)


def test_a_folder_is_divided_and_keeps_its_names(tmp_path):
    for n in range(12):
        put(tmp_path / f"patient-{n // 2}" / f"day{n % 2}.txt", "Rash. " * (n + 1))
    put(tmp_path / "more.csv", as_csv(notes(9)))
    found = [d for number in range(1, 6) for d in read(tmp_path, number, 5)]
    assert found == read(tmp_path) and len(found) == 21


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's count of bytes")
@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "notes.parquet"])
def test_a_file_is_read_once_and_a_shard_reads_its_share(tmp_path, name):
    rows = [row | {"text": f"{row['text']}{row['id']}"} for row in notes(400, padding=30_000)]
    path = put(tmp_path / name, SAVED[name](rows))
    for shard, most in (((1, 1), 1.3), ((3, 4), 0.55)):
        read(path, 1, 400)  # Imports count as reading too.
        before = bytes_read()
        assert len(read(path, *shard)) == pytest.approx(400 / shard[1], abs=1)
        assert bytes_read() - before < most * path.stat().st_size


def test_a_later_shard_says_where_a_bad_line_is(tmp_path):
    path, skipped = put(tmp_path / "notes.jsonl", lines(*notes(20)) + "{cut\n"), []
    read(path, 2, 2, skipped=skipped)
    line, byte = re.search(r"line (\d+) after byte (\d+)$", skipped[0].where).groups()
    assert path.read_bytes()[int(byte) :].splitlines()[int(line) - 1] == b"{cut"


@given(st.lists(st.lists(st.text('a,"\r\n ', max_size=6), min_size=2, max_size=3), max_size=6))
def test_rows_are_found_from_any_byte(rows):
    starts, text = [0], io.StringIO()
    for row in rows:
        starts.append(starts[-1] + csv.writer(text).writerow(row))
    data = text.getvalue().encode()
    for offset in range(len(data) + 1):
        assert row_start(data, offset, ",") == min(n for n in starts if n >= offset)
