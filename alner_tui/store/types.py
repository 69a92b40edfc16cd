"""Entity types. Labels refer to them by id, so a rename or a merge rewrites no label."""

import sqlite3
from collections.abc import Iterable, Sequence

from alner_tui.errors import AlnerError, unknown
from alner_tui.evaluation.scores import AVERAGES
from alner_tui.store.database import transaction

MOST_TYPES = 200


class TypeTable:
    """The types as they stood when it was read; with `importing`, that import's too."""

    def __init__(self, db: sqlite3.Connection, importing: int | None = None) -> None:
        rows = db.execute(
            "SELECT * FROM types WHERE import IS NULL OR import = ? OR import NOT IN pending",
            (importing,),
        ).fetchall()
        self._ids = {row["name"]: row["id"] for row in rows if row["merged_into"] is None}
        own = {row["id"]: row["name"] for row in rows}
        self._names = {row["id"]: own[row["merged_into"] or row["id"]] for row in rows}
        self._since = {row["id"]: row["since"] for row in rows}
        self._newest = max(self._since.values(), default=0)
        self.names: tuple[str, ...] = tuple(self._ids)
        self.former: dict[str, str] = {
            name: self._names[type_id]
            for name, type_id in db.execute("SELECT name, type FROM former_names")
            if name not in self._ids
        }

    def __contains__(self, name: str) -> bool:
        return name in self._ids or name in self.former

    def current(self, name: str) -> str:
        """Today's name of a type that may have been renamed or merged."""
        if name not in self:
            raise unknown("entity type", name, self.names)
        return self.former.get(name, name)

    def id_of(self, name: str) -> int:
        return int(self._ids[self.current(name)])

    def name_of(self, type_id: int) -> str:
        return str(self._names[type_id])

    def ids_of(self, names: Iterable[str]) -> list[int]:
        """Their ids, and those of the types that were merged into them."""
        wanted = {self.current(name) for name in names}
        return [type_id for type_id, name in self._names.items() if name in wanted]

    def on_offer(self, ids: Sequence[int] | None, label_id: int) -> frozenset[str] | None:
        """The types that a label speaks for (None: all). A merged one needs all of its parts."""
        if ids is None:
            if label_id > self._newest:
                return None
            ids = [type_id for type_id, since in self._since.items() if since < label_id]
        missing = {name for type_id, name in self._names.items() if type_id not in ids}
        return frozenset(self.names) - missing if missing else None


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


def add_type(db: sqlite3.Connection, name: str, importing: int | None = None) -> None:
    """Labels made so far are no negatives for a type that is added by hand."""
    with transaction(db):
        check_type_names([*TypeTable(db, importing).names, name])
        newest = db.execute("SELECT coalesce(max(id), 0) FROM labels").fetchone()[0]
        db.execute(
            "INSERT INTO types (name, since, import) VALUES (?, ?, ?)",
            (name, 0 if importing else newest, importing),
        )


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
        db.execute(
            "UPDATE types SET merged_into = ? WHERE ? IN (id, merged_into)", (target, source)
        )
        db.execute("REPLACE INTO former_names VALUES (?, ?)", (types.current(old), target))
