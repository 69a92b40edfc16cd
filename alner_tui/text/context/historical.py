"""It happened before the present illness."""

from alner_tui.text.context.qualifier import TURNS, Qualifier
from alner_tui.text.headings import SectionKind

_RECENT = "hour|hours|h|day|days|d|week|weeks|wk|month|months"

HISTORICAL = Qualifier(
    "historical",
    before="""
        history|hx  medical|surgical|past|social history :
        h / o  pmh|pmhx|psh|pshx  status post  s / p  in the past
        background of  comorbidities  known to have  known case of
        previously had|developed|experienced|suffered
        previously diagnosed|treated  medical problems|conditions including|include  risk factors
        as a child  years ago|earlier|previously  last year
    """,
    just_before="""
        known|previous|prior|past|former|remote|old|childhood|ex [episode_of|episodes_of]
    """,
    after="""
        in the past  0|many|some year|years ago|earlier|previously|prior|before  years ago
        as a child|teenager  in childhood|infancy  last year  at [the] age [of] 0
    """,
    just_after="history  in 0 .|,|;|)|$",
    stop=f"""{TURNS}
        who  developed|develops|complains|complained|complaining|reports|comes|came|brought|here
        coming|experiencing|having|being|developing
        referred|transferred|seen|found|noted|showed|shows|revealed|experienced|underwent  p / w
        new|recent|recently|current|acutely|worsening  this morning|week|admission  yesterday
        and|, [he|she|patient|the_patient] was|is|has|had  c / o  with acute|sudden
        ,|and we|i|it|there
    """,
    ignore=f"""
        0|a {_RECENT} [long|'] history|hx  0 day's|week's|month's history  short|brief history
        history of [the] present|presenting illness|complaint  history and physical
        family|fam [medical] history|hx  natural|interval|clinical|recent history  on history
        history :  patient history : the|this|a
        in the past [0] {_RECENT}  for|over|in the last|past year  year|years old
        known side|adverse|complication|cause|risk  known as
        is|was significant|positive|notable|remarkable
    """,
    sections=(SectionKind.PAST_HISTORY, SectionKind.SOCIAL_HISTORY),
    despite_section="now currently today presents presented presenting",
)
