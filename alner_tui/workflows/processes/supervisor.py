"""A screen's hold on its engine's process."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from alner_tui.errors import describe
from alner_tui.labelling.seats import has_labellers
from alner_tui.store import Project
from alner_tui.workflows.processes.child import engine_error, start_engine


class EngineSupervisor:
    """It starts the engine with the command line's settings, and notices when it has failed."""

    def __init__(
        self,
        project: Project,
        overrides: Mapping[str, Any] | None = None,
        module: str = "live",
        job: str = "engine",
        arguments: Sequence[str] = (),
    ) -> None:
        self.project, self._module, self._job = project, module, job
        self._arguments = [json.dumps(overrides or {}), *arguments]
        self.problem = ""  # Why there is no engine.
        self._child: subprocess.Popen[bytes] | None = None

    def keep_alive(self) -> None:
        """Start an engine if the project has none; one that failed waits for `restart`."""
        code = self._child.poll() if self._child else 0
        if code is None:
            return
        if self.project.is_locked(self._job):
            self._child, self.problem = None, ""
        elif code:
            killed = f"Its process was killed (exit code {code}), perhaps for lack of memory."
            self.problem = self.problem or engine_error(self.project) or killed
        elif not self.problem:
            self.restart()

    def restart(self) -> None:
        try:
            self._child = start_engine(self.project, self._module, self._arguments)
            self.problem = ""
        except OSError as error:
            self.problem = describe(error)

    def close(self, seat: int) -> None:
        """The engine would soon notice that it is alone; this frees the project at once."""
        if self._child and not has_labellers(self.project, but=seat):
            self._child.kill()
            self._child.wait()
