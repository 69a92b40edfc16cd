"""The note says that it is not there."""

from alner_tui.text.context.qualifier import NEW_CLAUSES, TURNS, Qualifier

_NOT = "not|never|didn't|doesn't|don't|hasn't|haven't|hadn't|wasn't|isn't|weren't|aren't|cannot"
_IS = "was|were|is|are|has_been|have_been|had_been"
_SEEN = (
    "seen|noted|observed|found|detected|identified|present|reported|evident|appreciated"
    "|demonstrated|visualized|visualised|elicited|encountered|documented|experienced"
)
_CHANGE = "improvement|relief|response|resolution|decrease|reduction|benefit|effect|control"

NEGATED = Qualifier(
    "negated",
    before=f"""
        no  without  w / o  nil  neither  nor  never  absence of  free of|from  clear of
        no [further|other|new|known] evidence|sign|signs|history|symptoms|complaints of|for
        deny|denies|denied|denying [having]  negative|neg|-_ve|unremarkable for
        pertinent negatives  ruled|rules out  excluded
        failed|fails to show|reveal|demonstrate|detect|identify
        {_NOT} [yet|ever|currently] have|has|had|having|develop|developed|experience|experienced
        {_NOT} show|shown|showing|reveal|demonstrate|report|reporting|notice|noticed|note|see|find
        {_NOT} endorse|describe|exhibit|suffer|suffered|cause|caused|feel|felt|get|detect|identify
        {_NOT} experiencing|feeling|getting|complain|complained|complaining|suggest|indicate
        {_NOT} believe|think|suspect  {_NOT} appear|seem|known to have|be
        {_NOT} [been] associated|consistent|compatible|diagnosed|present with
        {_NOT} accompanied|complicated|followed by  {_NOT} suggestive|indicative of
        {_NOT} [currently] in|on|taking|take|using|use|receiving|receive  {_NOT} allergic to
        no longer has|have|having|reports|on|taking|takes  none of  nothing to suggest
    """,
    just_before=f"{_NOT} [a|an|any|been]  no longer  ( - )  negative  absent  -_ve  zero",
    after=f"""
        {_IS} [all|also|both] absent|negative|denied|excluded|ruled_out
        {_IS} not|never {_SEEN}  wasn't|weren't|isn't|aren't {_SEEN}
        has|have|had not been {_SEEN}  did not occur|develop|appear  never occurred|developed
    """,
    just_after=f"""
        free  absent  negative|neg|-_ve  denied  ruled out  not {_SEEN}  ( - )
        :|-|?|= no|n|none|nil|denies|denied .|,|;|$  :|-|= none|absent|negative|neg|not_present
    """,
    stop=f"""{TURNS}{NEW_CLAUSES}
        :  which  while  since  because  due|secondary|owing|attributed|related to  despite
        after|following|before  with  other than  besides  save for  only  just  still  instead
        developed|develops|experienced|suffered|complained|complains|reports|endorses|admits
        showed|shows|revealed|reveals|caused|causing|leading|resulting|resulted|underwent
        was|were|is|are  positive for  +  +_ve  does|did have|report|note|endorse
        ,|and has|had|having|notes|noted|reported|states|started|feels|felt|continues|remains
        , mild|moderate|trace|slight|some|minimal|ongoing|persistent|likely|possible  and a|an|the
        , experiencing|suggesting|indicating|consistent|diagnosis
        cause|causes|reason|explanation|etiology|aetiology|source|trigger of|for
        risk factor|factors for
    """,
    ignore=f"""
        no|without [significant|any|further|clinical|much] {_CHANGE}|success
        no|without [significant|interval] change|changes|increase|worsening in|of the|his|her
        no|without doubt|delay|warning  not only  no|not more|less than
        gram|triple|culture|coagulase|receptor|anca|antibody negative  whether or not
        with or without  not|cannot|can't [be|been] [completely|entirely] ruled_out|excluded
        not|cannot|can't rule out  {_IS} not ruled_out|excluded  to be ruled_out|excluded
        associated|consistent|compatible|problems|issues|trouble|difficulty with
        is|was having|experiencing  no 0  no . 0  negative pressure  could not take|use
    """,
)
