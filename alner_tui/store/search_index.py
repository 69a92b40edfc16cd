"""The full-text index of a project's sentences, on SQLite's FTS5.

It is a cache in a file of its own, so writing it holds up no labeller, and a removal deletes it
whole. It knows only ids: whether a sentence is current, or may be shown, is asked of the project.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from functools import lru_cache

from alner_tui.errors import is_damage
from alner_tui.store.database import connect, transaction
from alner_tui.store.project import Project
from alner_tui.text.headings import SectionKind, section_kind
from alner_tui.text.terms import Term, search_words

_FILE = "search-1.db"  # Raise the number when the same text would give other words.
_BATCH = 50_000
_SCHEMA = """
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    text, section, content='', columnsize=0, tokenize="ascii tokenchars '.'");
CREATE TABLE IF NOT EXISTS progress (id PRIMARY KEY, imports, last_sentence, is_done);
"""
_NEW = """SELECT id, text, section FROM stored_sentences
    WHERE id > ? AND import NOT IN pending ORDER BY id LIMIT ?"""
_UNDER_NEW_HEADINGS = """SELECT DISTINCT s.id, s.text, s.section FROM placements AS p
    CROSS JOIN sentences AS s ON s.id = p.sentence WHERE p.section != s.section AND s.id <= ?"""


@lru_cache(maxsize=1_000)
def section_words(section: str) -> list[str]:
    """With its kind, so that a search for medications finds what stands under "Meds"."""
    kind = section_kind(section)
    return search_words(section if kind == SectionKind.OTHER else f"{section} {kind}")


def phrase(term: Term, column: str = "text") -> str:
    """In FTS5's query language. A word holds no quotation mark, so it stays a word."""
    return f'{column}: "{" ".join(term.words)}"{"*" * term.is_prefix}'


class SearchIndex:
    """An open index. It belongs to the thread of its project."""

    def __init__(self, project: Project) -> None:
        self._project, path = project, project.folder("cache") / _FILE
        try:
            self._db = connect(path)
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            drop_index(project)
            self._db = connect(path)
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def _imports(self) -> str:
        query = "SELECT id, at FROM imports WHERE done AND undone IS NULL ORDER BY id"
        return "".join(f"{n} {at};" for n, at in self._project.db.execute(query).fetchall())

    def _progress(self) -> tuple[str, int, bool]:
        rows = self._db.execute("SELECT imports, last_sentence, is_done FROM progress").fetchall()
        return (rows[0][0], rows[0][1], bool(rows[0][2])) if rows else ("", 0, False)

    @property
    def last_sentence(self) -> int:
        return self._progress()[1]

    @property
    def is_current(self) -> bool:
        imports, _, is_done = self._progress()
        return is_done and imports == self._imports()

    def extend(self, most: int = _BATCH) -> None:
        """Index some more. Several processes can share the work, and a kill loses one batch."""
        db, source = self._db, self._project.db
        with transaction(db):
            (known, last, _), imports = self._progress(), self._imports()
            if not imports.startswith(known):  # An import was undone, or an old file put back.
                db.execute("INSERT INTO words (words) VALUES ('delete-all')")
                last = 0
            elif imports != known:
                self._add(source.execute(_UNDER_NEW_HEADINGS, (last,)).fetchall())
            rows = source.execute(_NEW, (last, most)).fetchall()
            self._add(rows)
            state = imports, rows[-1]["id"] if rows else last, len(rows) < most
            db.execute("REPLACE INTO progress VALUES (1, ?, ?, ?)", state)

    def _add(self, rows: Iterable[sqlite3.Row]) -> None:
        self._db.executemany(
            "INSERT INTO words (rowid, text, section) VALUES (?, ?, ?)",
            (
                (sentence, " ".join(search_words(text)), " ".join(section_words(section)))
                for sentence, text, section in rows
            ),
        )

    def matching(self, expression: str, most: int, after: int = 0) -> list[int]:
        """The lowest ids of the sentences that match."""
        query = "SELECT rowid FROM words WHERE words MATCH ? AND rowid > ? ORDER BY rowid LIMIT ?"
        return self._ids(query, expression, after, most)

    def among(self, expression: str, ids: Collection[int]) -> set[int]:
        # The plus keeps SQLite from running the whole search again for each id.
        query = """SELECT rowid FROM words WHERE words MATCH ? AND rowid BETWEEN ? AND ?
            AND +rowid IN (SELECT value FROM json_each(?))"""
        bounds = min(ids, default=0), max(ids, default=0)
        return set(self._ids(query, expression, *bounds, json.dumps(list(ids))))

    def _ids(self, query: str, *values: object) -> list[int]:
        gathered = f"SELECT json_group_array(rowid) FROM ({query})"  # Far quicker than rows.
        return sorted(json.loads(self._db.execute(gathered, values).fetchall()[0][0]))


def update_index(project: Project) -> None:
    """If this fails, as on a full disk, the next search tries again and says why."""
    with suppress(sqlite3.Error, OSError), closing(SearchIndex(project)) as index:
        while not index.is_current:
            index.extend()


def drop_index(project: Project) -> None:
    """The next search makes it again."""
    for path in (project.root / "cache").glob("search-*"):
        path.unlink(missing_ok=True)
