"""Fingerprints of everything that can change a run's results."""

import ast
import json
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import alner_tui
from alner_tui.learners.registry import LEARNERS
from alner_tui.text import Example

_ENGINE_PACKAGES = ("active", "learners", "lexicon", "text")


def short_hash(*values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def data_fingerprint(splits: Iterable[Sequence[Example]]) -> str:
    digest = sha256()
    for examples in splits:
        for example in examples:
            sentence, offered = example.sentence, example.types and sorted(example.types)
            place = (sentence.id, sentence.document, sentence.start, sentence.section)
            answer = (example.spans, offered, *example.rejected)
            digest.update(repr((place, sentence.text, *answer)).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:12]


def code_fingerprint(sources: Iterable[str]) -> str:
    """Of what Python source does: comments, docstrings and layout do not count."""
    digest = sha256()
    for source in sources:
        tree = ast.parse(source)
        digest.update(ast.dump(_WithoutDocstrings().visit(tree)).encode())
    return digest.hexdigest()[:12]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _engine_fingerprint() -> str:
    root = Path(alner_tui.__file__).parent
    paths = (path for name in _ENGINE_PACKAGES for path in sorted((root / name).rglob("*.py")))
    return code_fingerprint(path.read_text("utf-8") for path in paths)


def versions(learner: str) -> dict[str, str]:
    """The release, the engine's own source (it changes between releases), and the libraries."""
    own = {"alner": alner_tui.__version__, "code": _engine_fingerprint()}
    return own | {name: version(name) for name in LEARNERS[learner].libraries}
