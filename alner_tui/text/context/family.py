"""It is a relative's."""

from alner_tui.text.context.qualifier import TURNS, Qualifier
from alner_tui.text.headings import SectionKind

_RELATIVE = (
    "mother|father|mom|mum|dad|parent|parents|sister|sisters|brother|brothers|sibling|siblings"
    "|son|daughter|aunt|uncle|cousin|niece|nephew|grandmother|grandfather|grandma|grandpa"
    "|grandparents|wife|husband|spouse|partner|twin|relative|relatives|family_members"
)
_POSSESSIVE = "mother's|father's|mom's|mum's|dad's|sister's|brother's|son's|daughter's"

# A relative who only reports or brings the patient is no cue, so each needs its verb.
FAMILY = Qualifier(
    "family",
    before=f"""
        family|fam [medical] history|hx  fh|fhx|fmh  runs in the|his|her family
        {_RELATIVE} [also|both|who|once] had|has|have|with|died|passed|developed|suffered|suffers
        {_RELATIVE} [also] experienced|got|takes|took|reacted  {_RELATIVE} :|-|w_/
        {_RELATIVE} is|was|were|are [also] diagnosed|treated|allergic|hospitalized|hospitalised
    """,
    just_before=f"{_POSSESSIVE}  maternal|paternal [history_of]",
    after=f"in [his|her|the|a|both|0] [maternal|paternal] {_RELATIVE}  runs|run in the family",
    just_after=f"( {_RELATIVE} )",
    stop=f"""{TURNS}
        ,|and|so|that he|she|we|i  patient|pt  himself|herself  personal  gave birth
    """,
    ignore=f"""
        by|per|with|to [his|her|the] {_RELATIVE}  {_RELATIVE} : reports|states|says
        {_RELATIVE} has|had|have [also] noticed|noted|reported|observed|seen|brought|called|found
    """,
    sections=(SectionKind.FAMILY_HISTORY,),
    despite_section="patient pt himself herself",
)
