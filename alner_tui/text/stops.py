"""Which punctuation ends a sentence."""

import re
from collections.abc import Iterator

from alner_tui.text.tokens import Offsets


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The full stops of Chinese, Japanese, Indic scripts, Arabic, Urdu, Armenian, Amharic and others.
_OTHER_STOPS = "。！？｡।॥؟۔։።፧။។"
# A reference such as `( 6.1 )` belongs to the sentence before it. A space can be missing.
_STOP = re.compile(
    rf"[.!?{_OTHER_STOPS}](?:(?<=[.!?])[\"')\]’”»]*+\s++(?=\S)(?!\(\s*\d+\.\d[\d\s.,]{{0,30}}\))"
    r"|(?<=[a-z]{4}\.)(?=[A-Z][a-z]+[ :])|(?<![.!?])[」』”）]*+\s*+(?=\S))"
)
_LAST_WORD = re.compile(r"(?:\w*\d-\d\w*|\w*)[\w.]*")  # Matched backwards.
_NEXT_WORD = re.compile(r"[^\s,;:)]{0,24}")
_COUNTED = re.compile(r"(?:\d|[Oo]ne|[Tt]wo|mg|[Oo]ral) ?\w+$")
_DOTTED = re.compile(r"(?:[^\W\d_]\d*\.)+(?:\d[\d-]*)?[^\W\d_]")

_TITLES = _words("dr drs mr mrs ms prof st vs v cf fig approx e.g i.e incl ca")
# These stand before the word that they belong to, even one with a capital: `vit. D`.
_PREFIXES = _words(
    """vit hep staph strep staphyl cl clostr ps pseud kleb myc abd abdo chron bilat lt rt ant lat
    inf sup prox resp pulm periph cong ess gr grp fam hosp dept univ mt ft
    z.n v.a z.b u.a d.h bzw ggf evtl inkl li re bds art arter diab akt ak sek rez pat fr sra
    mme mlle insuf enf"""
)
# These do so only with a capital of their own: `Tab. Paracetamol`, but `Take 1 tab. Rest.`
_OPENING_FORMS = _words("Tab Tabs Cap Caps Inj Syp Syr Susp Oint Neb Sod Pot Mag Calc Ferr")
_DOSING = _words("mg mcg ml g kg oz tsp meq iu cc bid tid qid qd qhs b.i.d t.i.d q.i.d q.d q.h.s")
_SHORT_FORMS = _DOSING | _words(
    """al etc no pt pts tab tabs cap caps inj hr hrs min wk wks mo yr yrs po iv prn q hx dx sp spp
    max susp sol soln ophth jr inc tx rx sx fx neg pos med meds temp wt ht vol conc dil ext int
    post dist sev mod dec decr incr elev def dis synd adm disch cont appt eval exac insuff gen
    nl sl sq subq sc im gtt amt avg esp prev poss prob sig sec surg ortho neuro cardio gastro
    prim intermit recurr inflam infl obstr degen vent atr fib ac chr os cerv lumb thor
    vasc ren gluc sod pot mag calc bili alk phos sulf hcl"""
)
_ANY_SHORT_FORM = _TITLES | _PREFIXES | _SHORT_FORMS | {form.lower() for form in _OPENING_FORMS}
_OPENERS = _words(
    """the this these there he she his her they it we i no pt patient please if denies will then
    also plan continue start stop takes"""
)
_WEAK_OPENERS = _words("a an in on at")  # In capitals, these as often carry a sentence on.
_GOES_ON = _words(
    """daily once twice three four every each per by for with without and or as to of at in on until
    before after nightly weekly orally tablet tablets capsule capsules is was were x times dose"""
)
_VERB_SOON = re.compile(r"(?:[\w-]+ ){1,3}(?:WAS|WERE|IS|ARE|HAS|HAD|WILL|SHOWED)\b", re.IGNORECASE)
_SPECIES = ("us", "is", "ae", "es", "ile")
# German writes an ordinal as a number and a full stop: `am 14. März`, `2. Grades`.
_BEFORE_ORDINAL = re.compile(r"\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnrs]|[Aa]b) \d\d?$")
_AFTER_ORDINAL = _words(
    """januar februar märz mai juni juli oktober dezember grades grad tag tages woche zyklus rippe
    lebensjahr ssw trimenon""",
)


def punctuated(text: str, start: int, end: int) -> Iterator[Offsets]:
    for stop in _STOP.finditer(text, start, end):
        if text[stop.start()] != "." or _ends_sentence(text, start, stop):
            yield start, stop.end()
            start = stop.end()
    yield start, end


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    before = text[max(start, stop.start() - 16) : stop.start()]
    written = _LAST_WORD.match(before[::-1])[0][::-1]  # type: ignore[index]
    word = written.lower()
    is_whole_word = len(word) > 1 and word.isalpha() and word not in _ANY_SHORT_FORM
    if is_whole_word and (len(word) > 8 or text[stop.end()].isupper()):
        return True
    following = _NEXT_WORD.match(text, stop.end())[0]  # type: ignore[index]
    if word.isdigit():
        is_item = before.strip(" \t(#").isdigit() and stop.start() - start < 16
        is_ordinal = following.lower().rstrip(".") in _AFTER_ORDINAL
        return not (is_item or is_ordinal or _BEFORE_ORDINAL.search(before))
    if word in _TITLES:
        return written.isupper() and _opens(following)
    if word in _PREFIXES or (written in _OPENING_FORMS and not _COUNTED.search(before)):
        if following.istitle() and len(following) > 2 and not following.endswith(_SPECIES):
            is_acronym = written.isupper()  # `He started ART. Viral load fell.`
            if is_acronym or following.endswith("ed") or _VERB_SOON.match(text, stop.end()):
                return True
        return _opens(following)
    if (len(word) == 1 and word.isalpha()) or word in _SHORT_FORMS or _DOTTED.fullmatch(word):
        return _ends_after_short_form(word, following, text, stop.end())
    # A writer who gave this sentence a capital would give the next one a capital too.
    following = following.removesuffix(".")
    is_unknown_short_form = word.isalpha() and (len(word) < 7 or written.istitle())
    return not (
        is_unknown_short_form
        and following.isalpha()
        and following.islower()
        and following not in _OPENERS
        and text[start : start + 8].lstrip()[:1].isupper()
    )


def _opens(word: str) -> bool:
    if word.isupper() and len(word) > 1:
        return word.lower() in _OPENERS
    return (
        word[:1].isupper() and word not in ("A", "I") and word.lower() in _OPENERS | _WEAK_OPENERS
    )


def _ends_after_short_form(word: str, following: str, text: str, at: int) -> bool:
    bare = following.lower().rstrip(".")
    if following.endswith(".") and (bare in _SHORT_FORMS or _DOTTED.fullmatch(bare)):
        return False  # `Ophth. Soln.`
    if _opens(following) or following in ("A", "I"):
        return True
    if following.isupper() and text[max(at - 12, 0) : at].isupper():  # Capitals give no hint.
        if not bare.isalpha() or bare in _GOES_ON or bare in _SHORT_FORMS or len(bare) < 3:
            return False
        return word in _DOSING or (len(word) > 1 and bool(_VERB_SOON.match(text, at)))
    return following[:1].isupper() and following[1:3].islower()
