"""Entity types. Labels refer to them by id, so a rename or a merge rewrites no label."""

import json
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from alner_tui.errors import AlnerError, unknown
from alner_tui.evaluation.scores import AVERAGES
from alner_tui.store.database import last_id, transaction

MOST_TYPES = 200


class TypeTable:
    """The types as they stood when it was read; with `importing`, that import's too."""

    def __init__(self, db: sqlite3.Connection, importing: int | None = None) -> None:
        rows = db.execute(
            "SELECT * FROM types WHERE import IS NULL OR import = ? OR import NOT IN pending",
            (importing,),
        ).fetchall()
        by_id = {row["id"]: row for row in rows}
        wholes = {row["id"]: by_id[row["merged_into"] or row["id"]] for row in rows}
        self._names: dict[int, str] = {n: whole["name"] for n, whole in wholes.items()}
        # Today's name of each type that was not removed, by the ids that labels use.
        self.shown = {n: self._names[n] for n in wholes if wholes[n]["removed"] is None}
        self._ids: dict[str, int] = {
            name: n for n, name in self.shown.items() if wholes[n]["id"] == n
        }
        self._parts: dict[str, list[sqlite3.Row]] = defaultdict(list)
        for type_id, name in self.shown.items():
            self._parts[name].append(by_id[type_id])
        self._gaps = {n: json.loads(wholes[n]["gaps"]) for n in self.shown}
        self._offers: dict[object, frozenset[str] | None] = {}
        # What a label was offered changes only at these ids of the log.
        edges = {edge for gaps in self._gaps.values() for gap in gaps for edge in gap}
        self._edges = sorted(edges | {row["since"] for row in rows})
        self.names: tuple[str, ...] = tuple(self._ids)
        self.former: dict[str, str] = {
            name: self.shown[type_id]
            for name, type_id in db.execute("SELECT name, type FROM former_names")
            if name not in self._ids and type_id in self.shown
        }
        self.removed: dict[str, int] = {
            row["name"]: row["id"] for row in rows if row["removed"] is not None and row["name"]
        }

    def __contains__(self, name: str) -> bool:
        return name in self._ids or name in self.former

    def current(self, name: str) -> str:
        """Today's name of a type that may have been renamed or merged."""
        if name not in self:
            raise unknown("entity type", name, self.names)
        return self.former.get(name, name)

    def id_of(self, name: str) -> int:
        return self._ids[self.current(name)]

    def name_of(self, type_id: int) -> str:
        return self._names[type_id]

    def ids_of(self, names: Iterable[str]) -> list[int]:
        """Their ids, and those of the types that were merged into them."""
        wanted = {self.current(name) for name in names}
        return [type_id for type_id, name in self.shown.items() if name in wanted]

    def on_offer(
        self, ids: str | None, label_id: int, importing: int | None
    ) -> frozenset[str] | None:
        """The types that a label speaks for (None: all), from the JSON ids in its row."""
        key = ids, bisect_left(self._edges, label_id), importing
        if key not in self._offers:
            listed = None if ids is None else json.loads(ids)
            offered = [n for n in self.names if self._is_offered(n, listed, label_id, importing)]
            self._offers[key] = None if len(offered) == len(self.names) else frozenset(offered)
        return self._offers[key]

    def _is_offered(
        self, name: str, ids: Sequence[int] | None, label_id: int, importing: int | None
    ) -> bool:
        """A merged type is known wherever one of its parts is, unless a file left another out.

        A part that came later than the label does not count: nobody could have been offered it.
        """
        parts = self._parts[name]
        older = [part for part in parts if part["since"] < label_id]
        if ids is None:
            gaps = self._gaps[parts[0]["id"]]
            return bool(older) and not any(first < label_id <= last for first, last in gaps)
        needed = [part for part in older if importing and (part["import"] or 0) <= importing]
        return any(p["id"] in ids for p in parts) and all(p["id"] in ids for p in needed)


def check_type_names(names: Sequence[str]) -> None:
    for name in names:
        if not 0 < len(name) <= 64 or not name.isprintable() or name != name.strip():
            remedy = "A name has 1 to 64 printable characters, and no space at either end."
            raise AlnerError("An entity type has an unusable name.", remedy)
        if name in AVERAGES:
            raise AlnerError(f"'{name}' names an average in the results.", "Choose another name.")
        if names.count(name) > 1:
            raise AlnerError(f"There is already a type '{name}'.", "Choose another name.")
    if len(names) > MOST_TYPES:
        raise AlnerError(f"A project is limited to {MOST_TYPES} types.", "Map or drop some.")


def add_type(
    db: sqlite3.Connection, name: str, importing: int | None = None, is_labelled: bool = False
) -> None:
    """Labels made so far are no negatives for it, unless it comes with an import's labels.

    A type that was removed comes back with its spans.
    """
    with transaction(db):
        types, newest = TypeTable(db, importing), last_id(db, "labels")
        check_type_names([*types.names, name])
        if name in types.removed:
            db.execute(
                "UPDATE types SET removed = NULL,"
                " gaps = json_insert(gaps, '$[#]', json_array(removed, ?)) WHERE id = ?",
                (newest, types.removed[name]),
            )
        else:
            db.execute(
                "INSERT INTO types (name, since, import) VALUES (?, ?, ?)",
                (name, 0 if is_labelled else newest, importing),
            )


def remove_type(db: sqlite3.Connection, name: str) -> None:
    """Its spans stay in the log, hidden."""
    with transaction(db):
        type_id = TypeTable(db).id_of(name)
        db.execute("UPDATE types SET removed = ? WHERE id = ?", (last_id(db, "labels"), type_id))


def has_spans(db: sqlite3.Connection, ids: Sequence[int]) -> bool:
    query = """SELECT 1 FROM labels, json_each(spans) AS span
        WHERE json_extract(span.value, '$.label') IN (SELECT value FROM json_each(?))"""
    return bool(db.execute(query, (json.dumps(ids),)).fetchone())


def rename_type(db: sqlite3.Connection, old: str, new: str) -> None:
    with transaction(db):
        types = TypeTable(db)
        type_id = types.id_of(old)
        check_type_names([*types.names, new])
        db.execute("UPDATE types SET name = ? WHERE id = ?", (new, type_id))
        db.execute("REPLACE INTO former_names VALUES (?, ?)", (types.current(old), type_id))


def merge_types(db: sqlite3.Connection, old: str, into: str) -> None:
    with transaction(db):
        types = TypeTable(db)
        source, target = types.id_of(old), types.id_of(into)
        if source == target:
            raise AlnerError("A type cannot be merged into itself.", "Name two different types.")
        # A type that nobody used was only another name for its partner, so no label lacks it.
        newest_first = sorted((types.ids_of([old]), types.ids_of([into])), reverse=True)
        for type_id in next((ids for ids in newest_first if not has_spans(db, ids)), []):
            db.execute("UPDATE types SET since = ? WHERE id = ?", (last_id(db, "labels"), type_id))
        db.execute(
            "UPDATE types SET merged_into = ? WHERE ? IN (id, merged_into)", (target, source)
        )
        db.execute("REPLACE INTO former_names VALUES (?, ?)", (types.current(old), target))
