"""Everything that happens to a project, in any order: no label is lost, invented or leaked."""

import re
from collections import Counter
from copy import deepcopy
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from alner_tui.lexicon import Lexicon
from alner_tui.store import Project
from alner_tui.store.backup import back_up, restore
from alner_tui.store.checking import check_project
from alner_tui.store.exporting import whole_documents
from alner_tui.store.importing import import_documents
from alner_tui.store.imports import undo_import
from alner_tui.store.labels import Label, append_label
from alner_tui.store.removal import remove
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.store.sentences import read_sentences, sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.store.types import add_type, merge_types, remove_type, rename_type
from alner_tui.text import Document, Span, Stretch
from alner_tui.text.sentences import SentenceMode
from tests.store.plain_model import Answer, PlainModel

NOTES = ["a1", "a2", "b1", "c1", "d1", "t1"]  # The letter is the patient, and `t` is for testing.
IMPORTED = ("aspirin", "rash")  # Files are labelled for these two alone.

editions = st.lists(st.sampled_from(["x", "y", "z", "w"]), min_size=1, max_size=3, unique=True)
imported_marks = st.none() | st.fixed_dictionaries(dict.fromkeys(IMPORTED, st.booleans()))
picks = st.integers(0, 99)


def lines_of(name, edition):
    """The `w` line is copied from patient to patient."""
    return tuple(
        f"{'all' if own == 'w' else f'<{name}>'} {own} aspirin rash fever" for own in edition
    )


class Lifetime(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.numbers, self.saved = TemporaryDirectory(), count(), None
        options = {"labelling": {"held_out_share": 0.5}}
        self.open(Project.create(self.new_path(), ["Drug", "ADE"], options))
        self.model, self.third = PlainModel({"aspirin": "Drug", "rash": "ADE"}), "Sign"

    def open(self, project):
        self.project = project
        for db in (project.db, project.runs_db):
            db.execute("PRAGMA synchronous = OFF")

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def new_path(self):
        return Path(self.folder.name, str(next(self.numbers)))

    def spans(self, text, marks):
        words = [m for m in re.finditer(r"\w+", text) if marks.get(m[0])]
        return tuple(Span(*m.span(), self.model.kinds[m[0]]) for m in words)

    def sentences(self):
        return [*read_sentences(self.project), *read_sentences(self.project, "test")]

    @initialize(edition=editions)
    def first_import(self, edition):
        self.import_or_amend(dict.fromkeys(NOTES, (edition, None)))

    @rule(notes=st.dictionaries(st.sampled_from(NOTES), st.tuples(editions, imported_marks)))
    def import_or_amend(self, notes):
        documents, model = [], self.model
        for name, (edition, marks) in notes.items():
            text = "\n".join(lines_of(name, edition))
            read = (Stretch(0, len(text), frozenset({"Drug", "ADE"})),) if marks else ()
            split = "test" if name == "t1" else None
            spans = self.spans(text, marks or {})
            documents.append(Document(name, text, spans, read, name[0], split=split))
        number = import_documents(self.project, documents, mode=SentenceMode.LINE).number
        model.imports[number] = {}
        for name in notes.keys() - model.removed:
            edition, marks = notes[name]
            model.imports[number][name] = lines_of(name, edition)
            for line in lines_of(name, edition) if marks else ():
                model.import_answer(number, name, line, marks)

    @precondition(lambda self: self.model.imports)
    @rule(pick=picks)
    def undo(self, pick):
        number = list(self.model.imports)[pick % len(self.model.imports)]
        undo_import(self.project, number)
        del self.model.imports[number]

    @rule(pick=picks, by=st.sampled_from(["ana", "ben"]), bits=picks, settles=st.booleans())
    def label(self, pick, by, bits, settles):
        if sentences := self.sentences():
            sentence = sentences[pick % len(sentences)]
            key = sentence.document, sentence.text
            settles |= any(row.imports for row in self.model.standing(*key))  # As a review does.
            marks = {word: bool(bits >> n & 1) for n, word in enumerate(self.model.kinds)}
            spans = self.spans(sentence.text, marks)
            label = Label(sentence.id, "settle" if settles else "accept", by, spans)
            append_label(self.project.db, label, self.project.types())
            self.model.answers[key].append(Answer(by, marks, settles))

    @rule(renames=st.booleans())
    def change_a_type(self, renames):
        db, kinds = self.project.db, self.model.kinds
        if "fever" not in kinds:
            add_type(db, self.third)
            kinds["fever"] = self.third
        elif renames:
            rename_type(db, self.third, new := f"Sign {next(self.numbers)}")
            self.third = kinds["fever"] = new
        else:
            remove_type(db, kinds.pop("fever"))

    @rule()
    def merge_an_unused_type(self):
        add_type(self.project.db, name := f"Harm {next(self.numbers)}")
        merge_types(self.project.db, name, "ADE")

    @rule()
    def draw_checks(self):
        freeze_sample(self.project, Lexicon())

    @rule(name=st.sampled_from(NOTES), is_patient=st.booleans())
    def withdraw(self, name, is_patient):
        if name in {sentence.document for sentence in self.sentences()}:
            assert remove(self.project, name[0] if is_patient else name, is_patient) == []
            self.model.remove({n for n in NOTES if n == name or (is_patient and n[0] == name[0])})
            held = b"".join(p.read_bytes() for p in self.project.root.rglob("*") if p.is_file())
            assert not any(f"<{gone}>".encode() in held for gone in self.model.removed)

    @rule(goes_back=st.booleans())
    def back_up_or_restore(self, goes_back):
        if goes_back and self.saved:
            self.project.close()
            self.open(restore(self.saved[0], self.new_path()))
            self.model, self.third = deepcopy(self.saved[1:])
        else:
            back_up(self.project, path := self.new_path())
            self.saved = path, deepcopy(self.model), self.third
        assert list(check_project(self.project)) == []

    @rule()
    def move_to_a_new_project(self):
        def exported(project):
            return [record.document for record in whole_documents(project, Counter())]

        other = Project.create(self.new_path(), self.project.types().names)
        import_documents(other, documents := exported(self.project), mode=SentenceMode.LINE)
        assert [(d.id, d.text, d.spans, d.labelled) for d in exported(other)] == [
            (d.id, d.text, d.spans, d.labelled) for d in documents
        ]
        learnable = {sentence.document for sentence in TrainingData(other).shuffled(0)}
        assert not learnable & {d.id for d in documents if d.split in ("held-out", "test")}
        other.close()

    @invariant()
    def the_export_is_the_model(self):
        found = {r.document.id: r.document for r in whole_documents(self.project, Counter())}
        for name, lines in self.model.notes().items():
            assert found[name].text == "\n".join(lines)
        for name, document in found.items():
            if name not in self.model.notes():  # Its imports were undone, but someone worked on it.
                worked_on = [rows for (own, _), rows in self.model.answers.items() if own == name]
                assert any(not row.imports for rows in worked_on for row in rows)
            expected = [
                span.shifted(line.start())
                for line in re.finditer(r".+", document.text)
                for span in self.spans(line[0], self.model.agreed(name, line[0]))
            ]
            assert list(document.spans) == expected

    @invariant()
    def every_answer_of_a_person_is_in_the_log(self):
        query = """SELECT name, text, annotator FROM labels AS l
            JOIN stored_sentences AS s ON s.id = sentence WHERE l.import IS NULL"""
        given = self.model.answers.items()
        assert Counter(map(tuple, self.project.db.execute(query))) == Counter(
            (*key, row.by) for key, rows in given for row in rows if not row.imports
        )

    @invariant()
    def a_learner_gets_the_agreed_labels_and_nothing_held_out(self):
        project, data, kinds = self.project, TrainingData(self.project), self.model.kinds
        checks = sentences_by_id(project, (member.sentence for member in read_sample(project.db)))
        hidden = {"t", *(sentence.group for sentence in read_sentences(project, held_out=True))}
        examples = data.examples()
        for sentence in (*data.shuffled(0), *data.text(99), *(e.sentence for e in examples)):
            assert sentence.group not in hidden
            assert sentence.text not in {check.text for check in checks.values()}
        for example in examples:
            agreed = self.model.agreed(example.sentence.document, example.sentence.text)
            assert example.spans == self.spans(example.sentence.text, agreed)
            assert {word for word in kinds if example.offers(kinds[word])} == set(agreed)


TestLifetime = Lifetime.TestCase
TestLifetime.settings = settings(max_examples=25, stateful_step_count=30)
