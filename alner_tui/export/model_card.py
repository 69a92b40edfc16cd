"""A model's card, for people to read."""

import re

from alner_tui.evaluation.records import SampleReport
from alner_tui.learners.registry import LEARNERS
from alner_tui.learners.starter import CREDIT
from alner_tui.store.models import Card, CardScores
from alner_tui.text.sentences import SentenceMode

SCORE_COLUMNS = ("type", "spans", "precision", "recall", "F1", "strict F1")

_SPLITTING = {
    SentenceMode.AUTO: "by alner's rules for notes",
    SentenceMode.LINE: "at each line end",
    SentenceMode.RECORD: "only if it is longer than any of the project's records",
}


def describe_unlearned(card: Card) -> str:
    return (
        f"Not learned yet: {', '.join(card.unlearned)}. Do not rely on what the model marks or "
        "misses of these. Label more of them, and train again."
    )


def describe_speed(card: Card) -> str:
    """What its small model or its first pass costs in accuracy, if it has either."""
    if card.agreement:
        listed = (
            f"{t} {'unknown' if f1 is None else f'{f1:.2f}'}" for t, f1 in card.agreement.items()
        )
        return (
            "This is a small model that imitates the project's. With that one's spans as the truth,"
            f" on notes that it did not train on, its F1 is: {', '.join(listed)}."
        )
    return " ".join(
        f"With --types {label}, a first pass skips unlikely passages. On notes that it"
        f" did not train on, it left {bar.read:.0%} of the text to read, and kept {bar.kept:,} of"
        f" the {bar.passages:,} passages with {label}."
        for label, bar in card.first_pass.items()
    )


def describe_scores(scores: CardScores | None) -> str:
    if scores is None:
        return (
            "This model has no scores: its project had neither a test split nor a labelled "
            "held-out sample, and scores on sentences that a strategy chose would be biased."
        )
    if scores.sample and not scores.sample.imports:
        return scores.sample.scope
    source = {
        "test": f"on the project's {scores.sentences:,} test sentences",
        "held-out": f"estimated from {scores.sentences:,} random checks, with 95% intervals",
    }[scores.source]
    scope = f" {scores.sample.scope}" if scores.sample else ""
    caveat = ""
    if seen := scores.seen_in_training:
        rest = ", ".join(f"{t} {f1:.3f}" for t, f1 in scores.unseen_f1.items() if t != "macro")
        caveat = f" {seen:,} of them share their text or patient with training"
        caveat += f"; F1 on the rest is {rest}." if rest else ", which flatters the scores."
    return f"Lenient scores (any overlap counts), {source}.{scope}{caveat}"


def score_rows(scores: CardScores) -> list[list[str]]:
    """A rare type has a precision long before the rest, and a far less certain recall."""
    rows, sample = [], scores.sample or SampleReport()
    for label, own in scores.types.items():
        precision, recall = sample.precisions.get(label), sample.recalls.get(label)
        if own is None:
            too_few = ": ".join(filter(None, ("too few to say", sample.shortfall(label))))
            rows.append([label, "", _figure(*precision) if precision else "", "", too_few, ""])
            continue
        figures = (
            precision or [own.precision],
            recall or [own.recall],
            [own.f1, *(own.interval or ())],
            [own.strict_f1],
        )
        rows.append([label, f"{own.spans:,}", *(_figure(*figure) for figure in figures)])
    return rows


def _figure(value: float, *interval: float) -> str:
    return f"{value:.3f}" + (" ({:.2f}-{:.2f})".format(*interval) if interval else "")


def render_card(card: Card) -> str:
    scores = describe_scores(card.scores)
    if card.scores:
        scores += "\n\n" + _table([list(SCORE_COLUMNS), *score_rows(card.scores)])
    if speed := describe_speed(card):
        scores += f"\n\n{_text(speed)}"
    spans = [["type", "spans"], *([label, f"{count:,}"] for label, count in card.spans.items())]
    facts = {"trained": card.trained, "learner": card.learner, **card.options, "seed": card.seed}
    facts |= {"device": card.device, **card.versions}
    settings = [["setting", "value"], *([k, str(v)] for k, v in facts.items() if v is not None)]
    stale = "\n**The project's labels had changed since this model was trained.**\n" * card.stale
    unlearned = f"\n**{_text(describe_unlearned(card))}**\n" if card.unlearned else ""
    return f"""\
# Clinical named-entity model

It marks {_text(", ".join(card.spans))} in text like that of its project.
It is no medical device, and a person should review what it finds.
{stale}{unlearned}
```sh
alner predict THIS_FOLDER notes/ -o predictions.jsonl
```

It needs alner and no network. No file here is a pickle or holds code.

## Scores

{scores}

## What text it retains

{LEARNERS[card.learner].retains}

Keep this folder under the same rules as the notes that it was trained on.{_licences(card)}

## Training

{card.sentences:,} labelled sentences, with these spans:

{_table(spans)}
{_starter(card)}
{_table(settings)}

## Limits

- The scores hold for text like the project's. Measure again on another site's or service's notes.
- Spans are flat and lie within one sentence. Text is cut {_SPLITTING[card.splitting.mode]}.
- A confidence is the model's own probability. Compare it with your review before relying on it.
"""


def _starter(card: Card) -> str:
    if not card.starter:
        return ""
    return f"\nFor {_text(', '.join(card.starter))} it began from alner's starter model. {CREDIT}\n"


def _licences(card: Card) -> str:
    if LEARNERS[card.learner].has_encoder:
        return " The encoder's licence applies to it too."
    names = _text(", ".join(card.lexicons))
    return f" The licences of these lexicons may apply to it too: {names}." if names else ""


def _text(text: str) -> str:
    """A type's name is not Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", text)


def _table(rows: list[list[str]]) -> str:
    header, *body = ([_text(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
