from functools import partial

import pytest

from alner_tui.errors import AlnerError
from alner_tui.tui.safe import SafeApp


@pytest.mark.parametrize("in_worker", [False, True])
def test_a_crash_shows_neither_local_variables_nor_the_errors_text(capfd, in_worker):
    async def fail():
        note = "".join(reversed("sispes"))
        raise ValueError(note)

    class Crashing(SafeApp):
        async def on_mount(self):
            self.run_worker(fail()) if in_worker else await fail()

    app = Crashing()
    app.run = partial(app.run, headless=True)
    with pytest.raises(AlnerError, match="Unexpected ValueError") as raised:
        app.run_safely()
    assert "sepsis" not in "".join([str(raised.value), *capfd.readouterr()])
