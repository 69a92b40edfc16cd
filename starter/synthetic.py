"""Clinic notes from a grammar. No public corpus has their lists, denials and counselling."""

import random
import re
from pathlib import Path

import yaml

from alner_tui.lexicon.lexicon import starter_terms
from alner_tui.text import Span

GRAMMAR = yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_bytes())
TYPES = ("ADE", "Condition", "Dosage", "Drug", "Duration", "Frequency", "Reason", "Route")
_TERMS = {label: list(terms) for label, terms in starter_terms(["ADE", "Drug", "Reason"]).items()}
# One list serves every role, so that only the context can tell a harm from a reason.
_CONDITIONS = _TERMS["ADE"] + _TERMS["Reason"]
_SLOTS = {
    "drug": (_TERMS["Drug"], ["Drug"]),
    "event": (_CONDITIONS, ["ADE", "Condition"]),
    "reason": (_CONDITIONS, ["Reason", "Condition"]),
    "problem": (_CONDITIONS, ["Condition"]),
}


def synthetic_note(rng: random.Random) -> tuple[str, list[Span]]:
    parts, spans = [], []

    def expand(template, chosen):
        template = re.sub(r"\(([^()]*)\)", lambda m: rng.choice(m[1].split("|")), template)
        for place, piece in enumerate(re.split(r"<([^<>]+)>", template)):
            name, start = piece.rstrip("1"), sum(map(len, parts))
            labels = [name] if place % 2 and name in TYPES else []
            if place % 2 == 0:
                parts.append(piece)
            elif name in _SLOTS:
                terms, labels = _SLOTS[name]
                term = rng.choice(terms)
                parts.append(term if name == piece else chosen.setdefault(piece, term))
            else:
                expand(rng.choice(GRAMMAR[name]), {})
            spans.extend(Span(start, sum(map(len, parts)), label) for label in labels)

    expand("<note>", {})
    return "".join(parts), spans
