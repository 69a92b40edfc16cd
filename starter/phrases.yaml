# The grammar of the synthetic clinic notes. A language model wrote it, and no clinician has checked it.
#
# <name> is one line of the list of that name, and (a|b) one of its choices. These are drawn from the
# lexicons, and labelled: <drug>, <event> (an adverse event), <reason> and <problem> (any other
# condition). One that ends in a digit, such as <drug1>, is the same throughout a line.

Dosage:
  - <amount> mg
  - <amount> mg
  - <amount>mg
  - <amount> (mcg|units|g|mL|mEq|mg/kg|mg/m2|milligrams|IU)
  - (1|2|one|two|half a) (tab|tablet|puffs|capsule|drops)
amount: ["0.5", "1", "2", "2.5", "4", "5", "10", "12.5", "20", "25", "40", "50", "75", "81", "100", "250", "325", "500", "875", "1000"]
Route: [PO, po, IV, by mouth, orally, SC, subcutaneously, IM, intravenously, topically, inhaled, SL, p.o., i.v., PR, nebulized]
Frequency: [daily, once daily, twice daily, twice a day, once a day, BID, b.i.d., TID, QID, q6h, q8h, q12h, qHS, nightly, at bedtime, PRN, as needed, weekly, every morning, every <few> hours, three times a day, every <few> weeks]
Duration: [<few> days, <few> weeks, <few> months, one week, two weeks, ten days, 14 days, a month]
few: ["2", "3", "4", "5", "6", "7", "8", two, three, four, six]
number: ["18", "24", "37", "42", "55", "63", "68", "72", "79", "86", "94", "98"]
who: [He, She, The patient, Patient, Pt, He, She]
had: [developed, had, experienced, reports, noticed, complained of, has had, c/o, presented with, was admitted with, was found to have, endorses, describes]
relative: [Mother, Father, Her sister, His brother, Her daughter, His wife, Maternal aunt]
stopped: [stopped, discontinued, held, withdrawn, d/c'd, reduced, put on hold, tapered off]
started: [started, begun, initiated, prescribed, added, commenced, given]
due: [due to, secondary to, because of, 2/2, from, related to, attributed to, caused by, likely from, in the setting of, thought to be due to]
severe: ["", "", "", "", "mild ", "severe ", "some ", "worsening ", "significant ", "new ", "persistent ", "intermittent "]
events: [<severe><event>, <severe><event>, <severe><event>, <event> and <event>, "<event>, <event> and <event>"]
problems: [<severe><problem>, <severe><problem>, <problem> and <problem>, "<problem>, <problem>, and <problem>"]
either: [<problem>, <problem> or <problem>, "<problem>, <problem>, or <problem>"]
order:
  - <drug>
  - <drug>
  - <drug> <Dosage>
  - <drug> <Dosage> <Frequency>
  - <drug> <Dosage> <Route> <Frequency>
  - <drug> <Dosage> <Frequency> (for|x) <Duration>
  - <drug> <Frequency>
  - <drug> <Route>
cause: [a fall, a car accident, surgery, the procedure, lifting boxes, a long flight, exercise, stress at work, poor oral intake, eating shellfish, a bee sting, radiotherapy, a tick bite, working in the garden, the catheter, missed dialysis, dietary indiscretion, a change in the weather, <problem>, <problem>]

harm:
  - <who> <had> <events> (after starting|since starting|while taking|on|after the first dose of|after an increase in|shortly after receiving) <drug>.
  - <who> <had> <events> <due> <drug>.
  - <who> <had> <events>, which (he|she|we|the team) (attributes|attributed|put down) to (the |his |her |)<drug>.
  - <drug> was <stopped> (because of|due to|for|secondary to|given|owing to|2/2|after she developed|when he developed) <events>.
  - <drug> <stopped> (d/t|2/2|for|due to) <event>(.|; switched to <order>.|, will trial <order>.)
  - <who> (stopped|quit|no longer takes|came off|self-discontinued) (the |taking |)<drug> (because|as|since) it (caused|gave her|gave him|led to|was causing) <events>.
  - <who> (did not|could not|was unable to) tolerate <drug> (due to|because of|secondary to) <events>.
  - <who> (tried|was on|took) <drug> for <reason>, but (it caused|had|developed|got|this was limited by) <events>.
  - (The |)<drug> (caused|gives her|gives him|has been causing|led to|resulted in|is causing|precipitated) <events>.
  - <event>(,|:| -) (likely|probably|most likely|felt to be|presumed|possibly) (due to|from|secondary to|a side effect of|related to) <drug>.
  - <drug>(-induced|-related|-associated| induced) <event>(.|, now resolving.|, improved off the drug.)
  - (Course|Hospital course|Treatment|Cycle <few>|Her stay) (was complicated by|c/b|was notable for) <events> <due> <drug>.
  - <who> was <started> on <drug1> for <reason>. (<few> days later|The next day|Within hours|A week later|Soon after|Since then), (he|she) <had> <events>. <drug1> was <stopped>(.| and the symptoms resolved.|, with improvement.)
  - <who> <had> <event1>. <filler> (This|It|The <event1>) (was|is) (thought|felt|likely|believed) to be (a reaction to|a side effect of|caused by|from) (his |her |the |)<drug>.
  - <who> <had> <events>. <filler> (I suspect|We think|I believe) (this is|these are) (from|due to|a side effect of) (the |)<drug1>(.|, so we will stop <drug1>.)
  - "(#|1.|2.|Problem:) <event>(:| -|.) (likely|suspect|in the setting of) <drug1>(.| toxicity.| effect.) (Hold|Stop|Decrease) <drug1>(.| and recheck labs.)"
  - (During|Minutes into|Halfway through|Following) the <drug> (infusion|injection), (he|she|the patient) <had> <events>.( The infusion was stopped and <drug> was given.|)
  - After <drug> was <started>, (he|she) <had> <events>, which (resolved|settled|cleared) (once|when|after) it was <stopped>.
  - (Side effects|Toxicities|Adverse effects) (so far|to date|she has had|he reports) (on|from|with) <drug> (include|have been|are) <events>.
  - <who> is (tolerating|doing well on) <drug> (apart from|except for|other than|aside from|but has) <events>.
  - <who> (was admitted|came to the ED|was seen) (with|for) <events> (after an overdose of|after taking too much|with a toxic level of|while supratherapeutic on) <drug>.
  - (We|I) (will|have decided to|am going to) (stop|switch|lower|hold) (the |his |her |)<drug> (given|in view of|because of) (the|his|her) <event>(.| and start <order>.)
  - <who> denies <either>, but (does report|has had|admits to) <events> (since starting|from|with) <drug>.
  - <event> (on|with|from) <drug1>(.|; <drug1> <stopped>.|, treated with <order>.)
  - (Ever since|Since) (he|she) (started|began|went on) <drug>, (he|she) (has had|has noticed|has been having) <events>.

no harm:
  - <who> denies <either>(.| on <drug>.| since starting <drug>.| with the <drug>.| or any other side effects.)
  - (No|No evidence of|Negative for|No signs of|There has been no|Without) <either>(.| on <drug>.| after <drug>.| from the <drug>.)
  - <who> (is tolerating|tolerated|has done well on) <drug> (well |)(without|with no) (<either>|side effects|adverse effects|any problems).
  - (We discussed|I explained|Reviewed|Counselled on|Patient was advised of|Warned about) (the |)(possible |potential |common |)(side effects|risks|adverse effects) of <drug>(, including|, such as|:| like) <problems>.
  - <drug> (can|may|might|could|sometimes will) (cause|lead to|worsen) <problems>(.|, so take it with food.|, and she understands this.)
  - (Call|Return|Go to the ER|Stop <drug>|Let us know|Seek care) if (you develop|he has|she notices|there is any) <either>.
  - (Monitor|Watch|Will monitor|Check labs) for <either> (while on|with|after starting) <drug>.
  - (Avoid|Will avoid|Not a candidate for|Hold off on) <drug> (given|due to|because of) (the risk of|his history of|her underlying|concern for future) <problem>.
  - <relative> (had|has|developed|died of) <problems>(.| on <drug>.| after taking <drug>.| in her sixties.)
  - <who> <had> <problems> (after|following|<due>) <cause>.
  - <who> <had> <problems>(.| for <few> days.| last week.| at night.| on exertion.)
  - <who> <had> <problems>(.| for <few> weeks.) (He|She) (takes|is on|has been compliant with|continues) <order>(.| for <reason>.)
  - <who> <had> <reason1> and was (treated with|given|started on) <order>(.|, and the <reason1> resolved.|, with good effect.)
  - <who> (has been taking|takes|tried|used|has tried) <order> for (his|her|the) <reason>(.|, without relief.|, which helps.|, with some benefit.)
  - <who> <had> <reason>. (He|She) (took|tried|has been using) <drug>(, which did not help.|, with minimal relief.| with improvement.)
  - (Continue|Start|Increase|Refill|Resume|Prescribed|I have prescribed|Will add|Recommend|Initiate) <order>(.| for <reason>.| to help with <reason>.| to prevent <reason>.)
  - <reason> (improved|resolved|is well controlled|is stable|has responded|is much better) (on|with|after|since starting) <order>.
  - <reason> (persists|continues|has worsened|recurred|is uncontrolled) despite <order>.
  - <drug> was <stopped> (because it did not help|due to cost|as the course was complete|before surgery|for lack of efficacy|at her request|because the <reason> had resolved|as cultures were negative).
  - <who> (ran out of|forgot to take|has not been taking|missed doses of) <drug> and <had> <problems>.
  - <problem>(,|:| -) (likely|probably|most likely) (due to|from|secondary to) <cause>.
  - <problem> (is|was) (not thought to be|unlikely to be|not) (related to|caused by|from) <drug>.
  - "(#|1.|2.|3.) <reason>(:| -|.) (stable|chronic|improving|not at goal). (Continue|Increase|Start) <order>."
  - <who> has a (history|past medical history) (of|significant for) <problems>.
  - <who> is a <number>-year-old with <problems> who (presents|is here|returns) for (follow-up|evaluation of <problem>|an annual exam).
  - <drug> was (switched|changed) to <order> for (better control of|ongoing) <reason>.

filler:
  - (Vitals|Vital signs|Observations) (are|were) (stable|within normal limits|unremarkable).
  - BP 1<number>/<number>, HR <number>, SpO2 98% on room air.
  - (Follow up|Return to clinic|Review) in <few> (weeks|months).
  - (Lungs|Chest) clear to auscultation bilaterally.
  - (Heart|Cardiac exam) regular rate and rhythm.
  - Abdomen soft, with normal bowel sounds.
  - (Labs|Bloods|X-rays|The scans) were (ordered|reviewed|sent|normal).
  - <who> (lives|is living) (alone|with family|in a care home) and (works as a teacher|is retired|walks daily).
  - <who> (understands|agrees with) the plan.
  - All questions were answered.
  - (Referral|A referral was made) to (cardiology|physical therapy|the dietitian|orthopaedics).
  - <who> was seen (today|on the ward|by video|<few> weeks ago).
  - Encouraged diet and exercise.
  - <who> does not smoke, and drinks (rarely|socially).

section:
  - "(HPI|HISTORY OF PRESENT ILLNESS|Subjective|Interval history|Hospital Course|Progress note)<colon><prose>"
  - "(ASSESSMENT AND PLAN|Assessment|Plan|Impression|A/P|Instructions)<colon><prose>"
  - <prose>
  - <prose>
  - <list>
list:
  - "(Medications|CURRENT MEDICATIONS|Meds|Discharge medications|Home medications)<colon><order>\n<order>\n(<order> for <reason>|<order>)"
  - "(Medications|MEDICATIONS)<colon><order>, <order>, <order>."
  - "(Allergies|ALLERGIES)<colon>(NKDA|No known drug allergies.|<drug>|<drug>, <drug>|<drug> - <problem>)"
  - "(PMH|Past Medical History|MEDICAL HISTORY|Problem list|Diagnoses)<colon><problems>"
  - "(ROS|REVIEW OF SYSTEMS)<colon>(Reports|Endorses|Positive for) <problems>. Denies <either>."
  - "(CC|CHIEF COMPLAINT|Reason for visit)<colon><problem>."
  - "(Exam|PHYSICAL EXAM|Objective)<colon><filler> <problem> (noted|is present). <filler>"
colon: [": ", ":\n", "\n\n"]
line: [<no harm>, <no harm>, <no harm>, <no harm>, <no harm>, <no harm>, <filler>, <filler>, <filler>, <harm>]
prose: [<line>, <line> <line>, <line> <line> <line>, <line> <line> <line> <line>]
note: [<line>, <section>, "<section>\n\n<section>", "<section>\n\n<section>\n\n<section>", "<section>\n\n<list>\n\n<section>\n\n<section>"]
