"""The answers that score: those given blind, to the sentences that the sampler drew."""

from collections.abc import Iterable, Sequence

from alner_tui.active.evaluator import CheckEvaluator
from alner_tui.store.labels import CHECK, Consensus, Label, histories, standing
from alner_tui.store.project import Project
from alner_tui.store.sample import copies_of_training, read_sample
from alner_tui.store.sentences import sentences_by_id, with_passages
from alner_tui.text import Example

_SLIP = 60  # Seconds. An answer that is taken back later may have been compared with the model's.


def blind_answer(history: Sequence[Label], types: Sequence[str]) -> Consensus:
    """For each type, the first answer that was given as a check. Corrections do not change it."""
    undone_at = {row.undoes: row.at for row in history if row.action == "undo"}
    unread, spans = set(types), []
    for row in history:
        is_slip = row.id in undone_at and undone_at[row.id] - row.at < _SLIP
        if (row.action, row.origin) == ("accept", CHECK) and not is_slip:
            spans += [span for span in row.spans if span.label in unread]
            unread -= unread if row.types is None else row.types
    return Consensus(tuple(sorted(spans)), frozenset(types) - unread if unread else None)


def is_open_check(history: Sequence[Label], types: Sequence[str]) -> bool:
    """Whether a drawn sentence still lacks a blind answer for some type, and was not skipped."""
    asked = [r for r in standing(history) if r.origin == CHECK and r.action in ("accept", "skip")]
    is_skipped = bool(asked) and asked[-1].action == "skip"
    return not is_skipped and blind_answer(history, types).types is not None


def closed_checks(project: Project, ids: Iterable[int]) -> set[int]:
    """Those of the sentences that will not be asked again."""
    types = project.types()
    found = histories(project.db, types, ids)
    return {n for n, history in found.items() if not is_open_check(history, types.names)}


def blind_examples(project: Project, ids: Iterable[int]) -> dict[int, Example]:
    types = project.types()
    answers = {
        sentence: answer
        for sentence, history in histories(project.db, types, ids).items()
        if (answer := blind_answer(history, types.names)).is_usable
    }
    sentences = with_passages(project, sentences_by_id(project, answers).values())
    return {s.id: Example(s, answers[s.id].spans, answers[s.id].types) for s in sentences}


def read_checks(project: Project) -> CheckEvaluator:
    """The sample with its answers so far, less the skipped and the near-copies of training text."""
    listed = read_sample(project.db)
    sentences = sentences_by_id(project, (member.sentence for member in listed))
    copies = copies_of_training(project, sentences.values())
    examples = blind_examples(project, sentences.keys() - copies)
    skipped = closed_checks(project, sentences.keys() - copies) - examples.keys()
    members = [m for m in listed if m.sentence not in copies and m.sentence not in skipped]
    query = "SELECT DISTINCT import FROM live_documents WHERE split = 'train' ORDER BY import"
    imports = [number for (number,) in project.db.execute(query).fetchall()]
    names = project.types().names
    return CheckEvaluator(list(examples.values()), members, names, imports, len(skipped))
