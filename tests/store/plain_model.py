"""What a project should hold, in dictionaries, for `test_lifetime.py` to compare with the store."""

from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Answer:
    """Whether a sentence has each kind of span, by one source."""

    by: str
    marks: dict[str, bool]
    settles: bool = False
    imports: set[int] | None = None  # It stands as long as one of these does.


@dataclass
class PlainModel:
    kinds: dict[str, str]  # Today's type name for each word that can be marked.
    imports: dict[int, dict[str, tuple[str, ...]]] = field(default_factory=dict)  # Lines by note.
    answers: dict[tuple[str, str], list[Answer]] = field(default_factory=lambda: defaultdict(list))
    removed: set[str] = field(default_factory=set)

    def notes(self):
        """Each note as the last import that held it has it."""
        return {name: lines for notes in self.imports.values() for name, lines in notes.items()}

    def standing(self, name, line):
        rows = self.answers[name, line]
        return [row for row in rows if row.imports is None or row.imports & self.imports.keys()]

    def agreed(self, name, line):
        """For each word on which all who answered agree, whether it is a span."""
        given = defaultdict(dict)
        for row in self.standing(name, line):
            for word, is_marked in row.marks.items():
                given[word] = ({} if row.settles else given[word]) | {row.by: is_marked}
        votes = {word: set(given[word].values()) for word in self.kinds}
        return {word: own.pop() for word, own in votes.items() if len(own) == 1}

    def import_answer(self, number, name, line, marks):
        earlier = [row for row in self.standing(name, line) if row.imports]
        if earlier and earlier[-1].marks == marks:
            earlier[-1].imports.add(number)
        elif earlier or not marks.items() <= self.agreed(name, line).items():
            self.answers[name, line].append(Answer("import", marks, imports={number}))

    def remove(self, names):
        self.removed |= names
        for number, notes in self.imports.items():
            self.imports[number] = {name: notes[name] for name in notes.keys() - names}
        for key in [key for key in self.answers if key[0] in names]:
            del self.answers[key]
