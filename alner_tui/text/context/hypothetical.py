"""It is a risk, a warning or a condition, and has not happened."""

from alner_tui.text.context.qualifier import TURNS, Qualifier

_HARMS = "side_effects|side_effect|adverse_effects|adverse_reactions|risks|complications"
_TOLD = "counseled|counselled|educated|warned|cautioned|advised|informed|instructed"

HYPOTHETICAL = Qualifier(
    "hypothetical",
    before=f"""
        if  unless  in case  in the event  should he|she|you|they|there|any|the_patient|patient|a|an
        risk|risks|chance|chances|danger|fear of|for  risks include|including|includes|such_as
        risks and|, benefits  potential for  potential|possible|common|rare|usual {_HARMS}
        {_HARMS} [may|can] include|includes  discussed|reviewed|explained [the] {_HARMS}
        {_TOLD} [him|her|patient|the_patient] about|on|of|regarding|re|that
        can|may|might|could|will [also|sometimes|rarely] cause|lead_to|result_in|develop|occur
        can|may|might|could experience|notice|get|feel|induce|give_you|make_you  known to cause
        watch|watching|monitor|monitoring|monitored|observe|look_out|watch_out [closely] for
        screen|screening|screened|surveillance for  return precautions  warning signs
        call|return|come_back|seek_care [also|us|back|immediately|sooner] for|with_any
        return|go to [the] ed|er|clinic|hospital|emergency_department|emergency_room for|with_any
        seek [immediate|urgent] medical attention|care|help|advice  report any
        to prevent|avoid  prevention of  prophylaxis for|against|of  as needed for  prn [for]
        hold for
    """,
    after="""
        can|may|might|could [also] occur|develop|happen|result|arise
        was|were discussed|explained  were reviewed
        is|are [a] [common|known|possible|potential] side effect|effects of this|these
    """,
    just_after="prophylaxis|prevention|precautions|risk|screening",
    stop=f"""{TURNS}
        who  ,|and he|she|they|we|patient|the_patient had|has|was|were|did  developed|experienced
        was|were stopped|held|discontinued|started|given  because  due|secondary to  then
        was complicated
    """,
    ignore="""
        even if  if anything  unclear|uncertain|unsure|see|asked|determine|know if
        if he|she|they|patient|the_patient developed|experienced  in case 0  risk factor|factors
    """,
)
