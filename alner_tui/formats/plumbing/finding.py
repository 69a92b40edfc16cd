"""The files that paths stand for, the format of each, and the text that goes with its labels."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

from alner_tui.errors import AlnerError
from alner_tui.formats import conll, share, warehouse, word_table, xmi
from alner_tui.formats.plumbing.base import Notices, ReadOptions, Source
from alner_tui.formats.plumbing.files import open_text, suffix_of, unpacked_name
from alner_tui.formats.plumbing.layers import PROJECT_FILE
from alner_tui.formats.plumbing.pipe import STDIN
from alner_tui.formats.plumbing.shares import Shard, Share
from alner_tui.formats.plumbing.tables import TABLES

STANDOFF = {".ann": "brat", ".con": "i2b2", ".pipe": "share"}
ONE_DOCUMENT = ("text", *STANDOFF.values())
JSON = "json"  # Each record shows which tool wrote it.

_MARKED_UP = (".html", ".htm", ".rtf")
_BY_SUFFIX = {
    **STANDOFF,
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), JSON),
    **dict.fromkeys((".conll", ".conllu", ".conllup", ".iob", ".iob2", ".bio", ".bioes"), "conll"),
    **dict.fromkeys((".xml", ".bioc"), "bioc"),
    **dict.fromkeys(TABLES, "table"),
    ".xmi": "xmi",
    ".pubtator": "pubtator",
    **dict.fromkeys((".txt", ".text", *_MARKED_UP), "text"),
}
_BY_OPENING = {
    "webanno": re.compile(r"\s*#FORMAT=WebAnno"),
    JSON: re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]+"\s*:'),
    "bioc": re.compile(r"\s*(?:<[?!][^>]*>\s*)*<collection\b"),
    "conll": re.compile(r"(?s:.*\n)?-DOCSTART-\s|# global\.columns"),
    "pubtator": re.compile(r"\s*[^\s|]+\|t\|"),
    "share": re.compile(r"\s*[^\s|]+\|\|\w+\|\|[^|\n]*\|\|\d+\|\|\d+"),
}
_TAGGED = re.compile(r"\S+(?:[ \t]+\S+){0,9}?[ \t]+(?:[OBI]|[BIESLU]-\S+)")


def recognise(path: Path, encoding: str | None) -> str | None:
    """By its suffix; by its first lines where that says little, as `.txt` does."""
    named = "text" if path == STDIN else _BY_SUFFIX.get(suffix_of(path))
    if path.name.lower().endswith(".pipe.txt"):
        return "share"
    if suffix_of(path) == ".zip":
        return "xmi" if xmi.is_archive(path) else None
    if suffix_of(path) not in (".txt", ".tsv", "") and named:
        return named
    try:
        with open_text(path, encoding) as file:
            opening = file.read(4_000)
    except AlnerError:
        if named:
            raise
        return None
    for name, pattern in _BY_OPENING.items():
        if pattern.match(opening):
            return name
    lines = opening.splitlines()[: -1 if len(opening) == 4_000 else None]
    if any(map(word_table.is_header, lines[:5])):
        return "table"
    if suffix_of(path) != ".tsv" and any(map(warehouse.is_header, lines[:5])):
        return "table"  # Excel's "Unicode text" is one.
    return "conll" if _is_tagged(lines) else named


def _is_tagged(lines: list[str]) -> bool:
    """A note may end a line in `blood group O` or `U-500`, but not each line, in equal columns."""
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("# ")]
    title = takewhile(lambda row: not _TAGGED.fullmatch(row), rows[: conll.TITLE_LINES])
    rows = rows[len(list(title)) :]
    tagged = [row.split() for row in rows if _TAGGED.fullmatch(row)]
    is_sure = len(tagged) > 4 or (
        len(tagged) > 1 and any(row[-1][:2] in ("B-", "I-") for row in tagged)
    )
    widths = Counter(map(len, tagged))
    return is_sure and max(widths.values()) > 0.8 * len(rows)


def _walk(folder: Path, notices: Notices) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        if "project.db" in files and Path(parent) != folder:
            folders.clear()  # A project's own files are not notes.
            continue
        if any(map(PROJECT_FILE.fullmatch, files)):  # INCEpTION's: its other files repeat these.
            folders[:] = [name for name in ("annotation", "curation") if name in folders]
            if not folders:
                problem = "This project's annotations are in a form that only its own tool reads."
                remedy = "Export it with UIMA CAS XMI or WebAnno TSV 3 as the secondary format."
                raise AlnerError(problem, remedy, parent)
            continue
        files = [name for name in files if name.lower() != xmi.TYPE_SYSTEM]
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        notices["links to folders not followed"] += sum(
            Path(parent, x).is_symlink() for x in folders
        )
        yield from (
            Path(parent, name) for name in sorted(files) if not name.startswith((".", "~$"))
        )


def _listed(paths: Iterable[Path], options: ReadOptions, notices: Notices) -> dict[Path, bool]:
    """Each file once, and whether it was only found in a folder."""
    found: dict[Path, tuple[Path, bool]] = {}
    for given in paths:
        if given != STDIN and not given.exists():
            raise AlnerError("There is no such file or folder.", "Check the path.", given)
        in_folder = given.is_dir()
        for path in _walk(given, notices) if in_folder else [given]:
            if in_folder and not _may_be_notes(path, options):
                notices[f"{suffix_of(path) or 'suffixless'} files skipped"] += (
                    path.suffix != ".conf"  # brat's settings.
                )
            else:
                first, was_found = found.get(key := path.parent.resolve() / path.name, (path, True))
                found[key] = first, was_found and in_folder
    return dict(found.values())


def _formats(
    listed: dict[Path, bool], own: Container[Path], options: ReadOptions, notices: Notices
) -> dict[Path, str]:
    """Another job's files are not opened. They count only for the naming of notes."""
    found = {}
    for path, in_folder in listed.items():
        if path not in own:
            found[path] = _BY_SUFFIX.get(suffix_of(path), "text")
        elif name := _format(path, options, in_folder):
            found[path] = name
        elif in_folder:
            notices["files of another format skipped"] += 1
        elif suffix_of(path) == ".zip":
            raise AlnerError("This is an archive.", "Unpack it, and give the folder.", path)
        else:
            problem = "The format of this file is not recognised."
            raise AlnerError(problem, "Name it with --format.", path)
    return found


def _may_be_notes(path: Path, options: ReadOptions) -> bool:
    """In a folder, an unusual suffix (`eng.train`, or none) needs --format."""
    if suffix_of(path) == ".zip":
        return options.format in (None, "xmi") and xmi.is_archive(path)
    if suffix_of(path) in _MARKED_UP and unpacked_name(path).with_suffix(".txt").exists():
        return False  # The same note, in another form.
    if suffix_of(path) in _BY_SUFFIX or options.format is None:
        return suffix_of(path) in _BY_SUFFIX
    if options.format == "text":
        return not suffix_of(path)
    return recognise(path, options.encoding) == options.format


def _format(path: Path, options: ReadOptions, in_folder: bool) -> str | None:
    asked, suffix = options.format, suffix_of(path)
    if asked is None:
        return recognise(path, options.encoding)
    if asked in STANDOFF.values():
        seen = recognise(path, options.encoding)
        return seen if seen in (asked, "text") else None if in_folder else asked
    named = _BY_SUFFIX.get(suffix)
    is_json = named == JSON and (asked == "bioc" or asked not in _BY_SUFFIX.values())
    fits = named in (asked, None) or is_json or (suffix in (".txt", ".tsv") and asked != "text")
    return asked if fits or not in_folder else None


def _key(path: Path) -> str:
    return re.sub(r"\.pipe$", "", unpacked_name(path).stem, flags=re.I)


def find_sources(
    paths: Iterable[Path], options: ReadOptions, notices: Notices, shard: Shard | None = None
) -> list[Source]:
    """Each source's options name its format. With a `shard`, those that it reads have a share."""
    listed = _listed(paths, options, notices)
    shares: dict[Path, Share] = shard.divide(listed) if shard else {}
    found = _formats(listed, shares if shard else listed, options, notices)
    texts: dict[str, list[Path]] = {}
    for path in found:
        if found[path] == "text":
            texts.setdefault(_key(path), []).append(path)

    @cache
    def beside(folder: Path) -> dict[tuple[str, str], Path]:
        return {(_key(p), suffix_of(p)): p for p in folder.iterdir() if p not in labels}

    labels = {path: name for path, name in found.items() if name in STANDOFF.values()}
    pairs: dict[Path, tuple[Path, str]] = {}
    for path, name in labels.items():
        reports = share.mentions_by_report(path, options.encoding) if name == "share" else ()
        for key in reports or [_key(path)]:
            text = beside(path.parent).get((key, ".txt")) or _text_elsewhere(path, key, name, texts)
            if pairs.setdefault(text, (path, name))[0] != path:
                problem = f"This and {pairs[text][0]} both label {text}."
                raise AlnerError(problem, "Import one set of labels at a time.", path)
            found[text] = name
    sources = []
    for path, name in found.items():
        if name == "text" and options.format != "text":
            for suffix in STANDOFF:  # `notes/*.txt` must not lose the labels beside them.
                if other := beside(path.parent).get((_key(path), suffix)):
                    pairs[path] = other, STANDOFF[suffix]
        if path not in labels:
            other, name = pairs.get(path, (None, name))
            # A text that was found through its labels is read by whoever has those.
            own = shares.get(path if path in listed or other is None else other)
            sources.append(Source(path, replace(options, format=name), notices, other, own))
    if pairs:
        unpaired = sum(source.options.format == "text" for source in sources)
        notices["text files with no annotation file, taken as unlabelled"] += unpaired
    return sources


def _text_elsewhere(path: Path, key: str, name: str, texts: dict[str, list[Path]]) -> Path:
    """i2b2 and ShARe keep texts in a folder of their own; the nearest of that name is taken."""

    def nearness(text: Path) -> int:
        return len(Path(os.path.commonpath([path.resolve(), text.resolve()])).parts)

    given = sorted(texts.get(key, ()) if name != "brat" else (), key=nearness)[::-1]
    if len(given) == 1 or (given and nearness(given[0]) > nearness(given[1])):
        return given[0]
    usual = path.resolve().parent.parent / "txt" / f"{key}.txt"
    if name == "i2b2" and not given and usual.is_file():
        return usual
    problem = f"Its text, {key}.txt, is {'in two places' if given else 'missing'}."
    raise AlnerError(problem, "Put the text beside it.", path)
