"""Plain text: one unlabelled document a file."""

from alner_tui.formats.plumbing.base import Source
from alner_tui.text import Document


def read(source: Source) -> list[Document]:
    return [Document("", source.text(), source=str(source.path))]
