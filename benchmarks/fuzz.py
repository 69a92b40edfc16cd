"""Coverage-guided fuzzing of the file readers, the lexicon readers and the sentence splitter.

    pip install atheris
    python -m benchmarks.fuzz documents|terms|sentences FOLDER [--seconds 400]

Any input may be refused with an `AlnerError`; anything else is a fault. FOLDER keeps the corpus
from run to run, and the shortest input for each fault. `--replay FILE` raises one of them again.
"""

import argparse
import json
import random
import shutil
import sys
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["alner_tui"]):
    from alner_tui.errors import AlnerError
    from alner_tui.formats.plumbing.base import Outgoing, ReadOptions
    from alner_tui.formats.reading import read_documents
    from alner_tui.formats.writing import WRITERS, write_documents
    from alner_tui.lexicon import Lexicon
    from alner_tui.lexicon.sources import read_terms
    from alner_tui.lexicon.term_files import TermSource
    from alner_tui.store.imported_labels import labels_by_sentence, suggestions_by_sentence
    from alner_tui.text import Sentence
    from alner_tui.text.markup import masked
    from alner_tui.text.sentences import SentenceMode, split_sentences
    from alner_tui.text.view import readable
    from tests.helpers import marked

INPUTS = Path(__file__).parent.parent / "tests" / "inputs"
NEXT_FILE = b"\n<next>\n"
# An input's first byte chooses the names of its files.
LAYOUTS = [
    *([f"a.{suffix}"] for suffix in "jsonl json txt conll conllup tsv csv xml obo rrf asc".split()),
    *(["a.txt", f"a.{suffix}"] for suffix in ("ann", "con", "pipe")),
]
VALUES = [
    None,
    True,
    0,
    -1,
    1,
    3,
    10**30,
    0.5,
    float("nan"),
    "",
    " ",
    "\ud83d",
    "B-A",
    [],
    {},
    [[]],
]
PIECES = [
    *(b'"', b",", b"\t", b"|", b";", b"\n", b"\r", b"\n\n", b". ", b": ", b"\\n", b"<br>", b"</p>"),
    *(b"&#0;", b"&#xD800;", b"&amp;", b"{\\rtf1", b"\\par ", b"\\u-1?", b"\\'ff", b"}", b"9" * 30),
    *(
        text.encode()
        for text in "\ufeff \u200b \u00ad \u0301 \u2028 \x85 \u00b2 İ 🙂 。".split(" ")
    ),
]
NOTE = "Had {ADE|a rash} after {Drug|aspirin}.\nNo fever."
WRITTEN = {
    "a.txt a.ann": "Had a rash.\n<next>\nT1\tADE 4 5;6 10\ta rash\nA1\tNegated T1\n",
    "a.txt a.con": 'Had a rash .\n<next>\nc="a rash" 1:1 1:2||t="ADE"\n',
    "a.txt a.pipe": "Had a rash.\n<next>\na.txt||Disease||C1||4||5||6||10\n",
    "a.rrf": "C1|ENG|P|L1|PF|S1|Y|A1||||MSH|PT|D1|rash|0|N||\n",
    "a.asc": "10037844$Rash$10037844$$$$$$$Y$$\n",
    "a.tsv": "id\teffectiveTime\tactive\tm\tconceptId\tl\ttypeId\tterm\tc\n"
    "1\t2\t1\t3\t4\ten\t5\trash\t6\n",
}


def saved(data, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    names = LAYOUTS[data[0] % len(LAYOUTS)]
    for name, content in zip(names, data[1:].split(NEXT_FILE, len(names) - 1), strict=False):
        (folder / name).write_bytes(content)
    return folder / names[0]


def cut(text, mode=SentenceMode.AUTO):
    """Every visible character is in exactly one sentence, and every word in its sentence."""
    shown = masked(text)
    sentences = [
        Sentence(n, shown[start:end], start=start)
        for n, (start, end, _) in enumerate(split_sentences(text, mode))
    ]
    pieces = [readable(sentence.text) for sentence in sentences]
    assert len(shown) == len(text)
    assert "".join("".join(pieces).split()) == "".join(readable(shown).split())
    for sentence in sentences:
        assert len(sentence.words) == len(sentence.tokens) > 0
        assert all(0 <= start < end <= len(sentence.text) for start, end in sentence.tokens)
    return sentences


def documents(data, folder):
    """What is read can be cut into labelled sentences, and comes back from the native format."""
    read = list(read_documents([saved(data, folder).parent], ReadOptions()))
    for document in read:
        assert all(0 <= s.start < s.end <= len(document.text) for s in document.spans)
        sentences = cut(document.text)
        list(labels_by_sentence(document, sentences, Counter()))
        suggestions_by_sentence(document.suggestions, sentences)
    write_documents(map(Outgoing, read), "jsonl", path := folder / "out.jsonl", Counter())
    try:
        again = list(read_documents([path], ReadOptions()))
    except AlnerError as error:
        raise AssertionError(error.problem) from None
    assert [(d.text, d.spans) for d in again] == [(d.text, d.spans) for d in read]


def terms(data, folder):
    found = read_terms(TermSource(saved(data, folder)), None, ["ADE"], ["ADE"])
    Lexicon.of((label, term) for label, own in found.items() for term in own).match(cut(NOTE))


def sentences(data, folder):
    cut(data[1:].decode(errors="ignore"), list(SentenceMode)[data[0] % 3])


def seeds(scratch):
    """The tests' input files, one note in each format that alner writes, and a few more."""
    for name in WRITERS.keys() - {"brat"}:
        suffix = {"conll": "conll", "label-studio": "json"}.get(name, "jsonl")
        note = Outgoing(marked("n", NOTE, "p"))
        write_documents([note], name, scratch / f"{name}.{suffix}", Counter())
    for path in (*INPUTS.rglob("*.*"), *scratch.glob("*.*")):
        if [f"a{path.suffix}"] in LAYOUTS:
            yield bytes([LAYOUTS.index([f"a{path.suffix}"])]) + path.read_bytes()
    for names, content in WRITTEN.items():
        yield bytes([LAYOUTS.index(names.split())]) + content.encode()


def mutated(data, most, seed):
    """Random bytes seldom leave JSON valid, so a third of the changes replace one of its values."""
    rng = random.Random(seed)

    def changed(value):
        if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
            return rng.choice(VALUES)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = changed(value[key])
        if rng.random() < 0.05:
            del value[key]
        return value

    if (choice := rng.random()) < 0.35:
        with suppress(ValueError, RecursionError):
            return (data[:1] + json.dumps(changed(json.loads(data[1:]))).encode())[:most]
    if choice < 0.5:
        at = rng.randint(1, len(data) or 1)
        return (data[:at] + rng.choice(PIECES) + data[at:])[:most]
    return atheris.Mutate(data, most)


def main():
    targets = {target.__name__: target for target in (documents, terms, sentences)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=targets)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=int, default=400)
    parser.add_argument("--replay", type=Path)
    given = parser.parse_args()
    target, folder = targets[given.target], given.folder / given.target
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    if given.replay:
        return target(given.replay.read_bytes(), folder / "input")

    def attempt(data):
        try:
            if data:
                target(data, folder / "input")
        except AlnerError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [f for f in frames if "alner_tui" in f.filename or f.filename == __file__][-1]
            path = folder / f"fault-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)

    (folder / "seeds").mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(folder / "seeds")):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={given.seconds}", "-max_len=3000", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], attempt, custom_mutator=mutated)
    return atheris.Fuzz()


if __name__ == "__main__":
    main()
