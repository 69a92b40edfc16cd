"""Finding a labeller's slips, from what a model that never saw a sentence makes of it.

Such a model disputes many sound labels, in ways that depend on the corpus. So slips are made on
purpose in a copy of the labels, and a classifier learns how their mends differ from the mends that
could be proposed for the labels as they stand.
"""

from alner_tui.active.slips.mends import Reading
from alner_tui.active.slips.probes import Probes
from alner_tui.active.slips.ranking import likeliest_slips

__all__ = ["Probes", "Reading", "likeliest_slips"]
