"""The writer is not sure that it is there."""

from alner_tui.text.context.qualifier import NEW_CLAUSES, TURNS, Qualifier

_IS = "was|were|is|are|remains"

UNCERTAIN = Qualifier(
    "uncertain",
    before="""
        possible|possibly|probable|probably|likely|presumed|presumably|presumptive|perhaps|maybe
        suspect|suspected|suspecting|questionable|query|equivocal|doubtful|unlikely|doubt
        suspicion|possibility|question of|for  suspicious|concerning|worrisome|concern|concerns for
        suggestive of  suggests|suggesting|suggested  rule out  r / o  ddx  differential
        to exclude  cannot|can't|not exclude|rule_out  whether  unclear|uncertain|unsure if
        may|might|could be|have|represent|reflect|indicate  evaluate|evaluation|assess|workup for
    """,
    just_before="?  versus|vs [.]",
    after=f"""
        {_IS} [also|strongly|highly|less|most] suspected|possible|probable|unlikely|questioned
        {_IS} considered|uncertain|doubtful|a_possibility  {_IS} [less|most] likely .|,|;|$
        cannot|can't|could_not|can_not be [completely|entirely] ruled_out|excluded
        {_IS} not ruled_out|excluded|confirmed  to be ruled_out|excluded|confirmed
    """,
    just_after="? $  ( ? )  versus|vs  suspected|unlikely .|,|;|$  not ruled_out|excluded",
    stop=f"""{TURNS}{NEW_CLAUSES}
        :  )  which  after|following|given|because|since  with  developed  was|were  confirmed
        due|secondary|related to  and is|has|had
    """,
    ignore="""
        as soon|much|far as possible  if|when|where possible  no doubt
        likely|probably|possibly due|secondary|related to  consistent|compatible|associated with
    """,
)
