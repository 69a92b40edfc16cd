"""The reference pages that are made from the code."""

from docs.generate import pages


def test_they_are_current():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "Run `python -m docs.generate`."
