"""Terms for each entity type, and the matcher that finds them."""

from alner_tui.lexicon.lexicon import Lexicon, starter_lexicon

__all__ = ["Lexicon", "starter_lexicon"]
