"""Section headings: the usual names, and the standard kind that each stands for."""

import re
from enum import StrEnum
from functools import lru_cache


class SectionKind(StrEnum):
    """What a section is about, whatever its heading is called."""

    FAMILY_HISTORY = "family history"
    SOCIAL_HISTORY = "social history"
    ALLERGIES = "allergies"
    MEDICATIONS = "medications"
    PRESENT_ILLNESS = "present illness"
    PAST_HISTORY = "past history"
    COMPLAINT = "complaint"
    REVIEW_OF_SYSTEMS = "review of systems"
    EXAMINATION = "examination"
    RESULTS = "results"
    COURSE = "course"
    PROCEDURES = "procedures"
    INSTRUCTIONS = "instructions"
    PLAN = "plan"
    ASSESSMENT = "assessment"
    OTHER = "other"


_HISTORY = "(?:history|hx)"
# For a heading that holds several of these, the first counts.
_NAMES = {
    SectionKind.FAMILY_HISTORY: f"fam(?:ily)? (?:medical |and social |social )?{_HISTORY}"
    "|fhx?|fmhx?|famhx|f h|familienanamnese|antécédents familiaux|antecedentes familiares",
    SectionKind.SOCIAL_HISTORY: f"soc(?:ial)? {_HISTORY}|shx?|sochx|s h|habits|sozialanamnese",
    SectionKind.ALLERGIES: "(?:drug |medication |food )?allerg(?:y|ies|ien|ias)"
    "(?: (?:and )?(?:adverse (?:drug )?reactions|intolerances|sensitivities|reactions|adrs?))?"
    "|intolerances|аллергия",
    SectionKind.MEDICATIONS: f"medications?|meds|medicines|prescriptions|rx|dhx|drugs"
    f"|(?:drug|medication) {_HISTORY}|medikation|medikamente|médicaments|medicamentos|medicación",
    SectionKind.PRESENT_ILLNESS: f"{_HISTORY} of (?:the )?present(?:ing)? (?:illness|complaint)"
    f"|hpi|hpc|present illness|subjective|interval {_HISTORY}|anamnese",
    SectionKind.PAST_HISTORY: "(?:past )?(?:medical|surgical|psychiatric"
    f"|medical (?:and )?surgical) {_HISTORY}|past {_HISTORY}|pmhx?|pshx?|problem list"
    "|comorbidities|vorerkrankungen|antécédents|antecedentes",
    SectionKind.COMPLAINT: "(?:chief|presenting) complaints?|cc"
    "|reason for (?:visit|admission|consult|consultation|referral)",
    SectionKind.REVIEW_OF_SYSTEMS: "review of (?:systems|symptoms)|systems review|ros",
    SectionKind.EXAMINATION: "(?:physical )?exam(?:ination)?|vitals|vital signs|objective|o e",
    SectionKind.RESULTS: "results|labs|(?:lab|laboratory) (?:data|results|studies)|imaging"
    "|investigations|findings|studies",
    SectionKind.COURSE: "(?:hospital|clinical|ed|icu) course|verlauf",
    SectionKind.PROCEDURES: "procedures?|operations",
    SectionKind.INSTRUCTIONS: "instructions|follow ?up|disposition|return precautions",
    SectionKind.PLAN: "(?:(?:assessment|impression) (?:and )?|treatment |management )?plans?"
    "|a p|a and p|recommendations?|recs|procedere",
    SectionKind.ASSESSMENT: "assessment|impression|imp|diagnos[ie]s|dx|conclusions?|diagnosen?",
}
_BEFORE = (
    "(?:(?:active|admission|admitting|brief|current|discharge|final|home|inpatient|known|new"
    "|outpatient|patient|pertinent|primary|principal|prior|regular|relevant|secondary|referring"
    "|repeat|(?:pre|post) ?op(?:erative)?) ){0,2}"
)
_AFTER = "(?: (?:(?:on|at|prior to) (?:admission|discharge|home|transfer)|list|reviewed))?"
_WHOLE = {kind: re.compile(f"{_BEFORE}(?:{names}){_AFTER}") for kind, names in _NAMES.items()}
_WITHIN = {kind: re.compile(rf"\b(?:{names})\b") for kind, names in _NAMES.items()}
_NO_LETTERS = re.compile(r"[\W\d_]+")


def _key(heading: str) -> str:
    return _NO_LETTERS.sub(" ", heading.casefold().replace("&", " and ")).strip()


@lru_cache(maxsize=4_096)
def standard_kind(name: str) -> SectionKind | None:
    """The kind of a name that is, as a whole, a usual heading."""
    key = _key(name)
    return next((kind for kind, names in _WHOLE.items() if names.fullmatch(key)), None)


@lru_cache(maxsize=4_096)
def section_kind(heading: str) -> SectionKind:
    """The kind of any heading: `Medications stopped this stay` is one of medications."""
    key = _key(heading)
    within = (kind for kind, names in _WITHIN.items() if names.search(key))
    return standard_kind(heading) or next(within, SectionKind.OTHER)
