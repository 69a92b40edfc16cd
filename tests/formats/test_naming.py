import re
from contextlib import closing

from alner_tui.formats.plumbing.naming import RecordIds
from alner_tui.text import Document


def test_repeats_are_numbered_in_sql_that_sqlite_3_34_reads():
    with closing(RecordIds()) as ids:
        ids._db.set_trace_callback((statements := []).append)
        first, other, second, third = (ids.named(Document("", text), "f") for text in "abaa")
    assert (second.id, third.id, third.group) == (f"{first.id}.2", f"{first.id}.3", first.id)
    assert other.id != first.id
    assert not re.search("RETURNING|ON CONFLICT DO UPDATE", " ".join(statements))
