"""It is an entry in a list of allergies, and no event of this visit."""

from alner_tui.text.context.qualifier import NEW_CLAUSES, TURNS, Qualifier
from alner_tui.text.headings import SectionKind

ALLERGY = Qualifier(
    "allergy",
    before="""
        allergies|intolerances  allergy :|list|to  allergic to  all :  nkda|nka except
    """,
    just_after="allergy|allergies",
    stop=f"""{TURNS}{NEW_CLAUSES}
        developed|develops|experienced|received|given|started  after  ,|and was|is|has|had|with
    """,
    ignore="""
        no [known] [drug|medication|food] allergies  seasonal|environmental allergies
        developed|new [a|an] allergy to
    """,
    sections=(SectionKind.ALLERGIES,),
    despite_section="today yesterday",
)
