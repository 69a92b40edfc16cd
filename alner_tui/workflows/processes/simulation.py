"""A simulation in a process of its own, for a screen to watch through the store.

It is handed whole settings rather than flags, so that a run resumes as it began whatever
`alner.yaml` has become.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from alner_tui.config import Settings
from alner_tui.errors import describe
from alner_tui.store import Project
from alner_tui.store.runs import Run
from alner_tui.workflows.processes.child import fail, start_engine


def start_simulation(
    project: Project, settings: Settings, tied_to: str = ""
) -> subprocess.Popen[bytes]:
    """It outlives the screen, unless it is tied to a lock: then it ends once that is free."""
    return start_engine(project, "simulation", [settings.model_dump_json(), tied_to])


def settings_of(runs: Sequence[Run]) -> Settings:
    """Those under which runs of one experiment go on."""
    chosen = {"strategy": [run.strategy for run in runs], "seeds": [run.seed for run in runs]}
    return Settings.model_validate(runs[0].settings | chosen)


def _main(root: str, settings: str, tied_to: str) -> None:
    def check_tie(_: Run) -> None:
        if tied_to and not project.is_locked(tied_to):
            sys.exit(0)

    try:
        from alner_tui.workflows.simulate import simulate

        project = Project(Path(root))
        simulate(project, Settings.model_validate_json(settings), check_tie)
    except Exception as error:
        fail(Path(root), describe(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
