"""The process that a review starts to search for cases. It ends with the last reviewer.

Its arguments are the project's folder, the command line's settings as JSON, and the type.
"""

import json
import sys
import time
from pathlib import Path

from alner_tui.store import Project
from alner_tui.workflows.processes.serving import PAUSE, serve


def search_job(project: Project, label: str) -> str:
    """The name of the lock that the search for a type holds."""
    return f"search-{project.types().id_of(label)}"


def main(root: str, overrides: str, label: str) -> None:
    project = Project(Path(root))

    def search() -> None:
        from alner_tui.workflows.cases.search import CaseSearch
        from alner_tui.workflows.cases.subject import Subject

        search = CaseSearch(Subject(project, project.settings(json.loads(overrides)), label))
        while True:
            if not search.step():
                time.sleep(PAUSE)

    serve(project, search_job(project, label), search)


if __name__ == "__main__":
    main(*sys.argv[1:])
