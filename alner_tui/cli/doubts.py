"""`alner doubts`."""

import json
import sys
from typing import TYPE_CHECKING, Any

from alner_tui.cli.options import HERE, AsJson, EncoderName, LearnerName, ProjectFolder
from alner_tui.cli.tables import print_table

if TYPE_CHECKING:
    from alner_tui.store.doubts import Doubt
    from alner_tui.text import Sentence

_SHOWN = 20


def doubts(
    project: ProjectFolder = HERE,
    as_json: AsJson = False,
    learner: LearnerName = None,
    encoder: EncoderName = None,
) -> None:
    """List the labels that are likely to be mistakes.

    Models that did not train on a sentence check its labels, and propose a correction. The
    likeliest mistake comes first.
    """
    from alner_tui.cli.phase_bar import PhaseBar
    from alner_tui.labelling.doubts import LIKELY
    from alner_tui.store import Project
    from alner_tui.store.sentences import sentences_by_id
    from alner_tui.workflows.doubts import FEWEST_LABELLED, find_doubts

    target = Project(project)
    settings = target.settings({"learner": learner, "transformer.encoder": encoder})
    with PhaseBar() as bar:
        found = find_doubts(target, settings, lambda s: bar.show("looking for slips", s))
    sentences = sentences_by_id(target, (doubt.sentence for doubt in found), with_replaced=True)
    likely = [doubt for doubt in found if doubt.chance >= LIKELY]
    if as_json:
        print(json.dumps([_record(doubt, sentences[doubt.sentence]) for doubt in found], indent=1))
    elif likely:
        rows = [
            [f"{doubt.chance:4.0%}", own.document, doubt.describe(own.text)]
            for doubt in likely[:_SHOWN]
            for own in [sentences[doubt.sentence]]
        ]
        print_table(["Slip", "Note", "Mend"], rows, left=3)
        print(
            f"Worth a look: {len(likely):,}. To correct them, press / in `alner label` and choose"
            " Doubts."
        )
    elif found:
        print("No label looks like a slip.")
    if not found:
        needed = f"{FEWEST_LABELLED} labelled sentences that are not held out"
        print(f"Nothing is doubted. The search needs {needed}, some with spans.", file=sys.stderr)


def _record(doubt: Doubt, sentence: Sentence) -> dict[str, Any]:
    """Offsets count from the note's start."""
    from alner_tui.text.spans import encode_span

    old, new = (span and encode_span(span.shifted(sentence.start)) for span in doubt[2:])
    return {
        "document": sentence.document,
        "start": sentence.start + doubt.span.start,
        "end": sentence.start + doubt.span.end,
        "chance": doubt.chance,
        "labelled": old,
        "proposed": new,
        "mend": doubt.describe(sentence.text),
        "sentence": {"start": sentence.start, "end": sentence.end},
    }
