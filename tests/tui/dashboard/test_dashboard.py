import asyncio
import subprocess
import sys

import pytest

from alner_tui.analysis.comparison import compare
from alner_tui.analysis.results import load_results
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.runs import RunStore
from alner_tui.tui.dashboard import Dashboard
from tests.helpers import alner, toy_documents, toy_project
from tests.stored_runs import FORTY, TWO, add_labelling, made_up_round, made_up_run, stored_project

QUICK = {
    "learner": "features",
    "features": {"groups": "A"},
    "strategy": ["random"],
    "initial": "20",
    "batch": ["10"],
    "rounds": 1,
}


@pytest.fixture
def project(tmp_path):
    return stored_project(tmp_path / "project", TWO, seeds=2, rounds=2)


def screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, text):
    for _ in range(600):
        await pilot.pause()
        if text in screen(pilot.app):
            return
        await asyncio.sleep(0.05)
    pytest.fail(f"{text!r} never showed in:\n{screen(pilot.app)}")


def elsewhere(project):
    """The store as another process has it."""
    return RunStore(Project(project.root))


async def test_compare_shows_the_figures_that_the_report_gets(project):
    async with Dashboard(project).run_test() as pilot:
        for keys, match, axis in (("3", "lenient", "tokens"), ("mx", "strict", "sentences")):
            await pilot.press(*keys)
            best = compare(load_results(project), "rare", match, axis)[0]
            await until(pilot, f"{best.gain.mean:+.3f} ±{best.gain.margin:.3f}")
            assert f"at {best.budget:,.0f} {axis}" in screen(pilot.app)
        for title in ("SAR", "rare spans in each batch", "true cost of each batch"):
            await pilot.press("v")
            await until(pilot, title)


async def test_selections_sort_filter_and_search(project):
    picks = RunStore(project).selections("run10")[2]
    async with Dashboard(project).run_test(size=(140, 40)) as pilot:
        await pilot.press("2")
        await until(pilot, "held-out R² 0.27")
        assert "PPG" in screen(pilot.app) and "[**2151-7-" in screen(pilot.app)
        table = pilot.app.query_one("#sentences")
        await pilot.press("s", "down", "down", "enter")
        await until(pilot, "by entropy")
        entropies = [picks[rank - 1].features["entropy"] for _, rank in table.keys]
        assert entropies == sorted((pick.features["entropy"] for pick in picks), reverse=True)
        await pilot.press("f", "down", "enter")
        await until(pilot, f"{sum(bool(pick.mwom) for pick in picks)} of 12 sentences")
        await pilot.press("slash", *"q[/x]")
        await until(pilot, "Nothing matches")
        await pilot.press("escape", "left")
        await until(pilot, "round 1 of 2 · 12 sentences")
        await pilot.press("a")
        await until(pilot, "all rounds · 36 sentences")


async def test_a_cell_of_the_matrix_opens_its_sentences(project):
    counts = load_results(project)[1].rounds[-1].counts
    async with Dashboard(project).run_test() as pilot:
        await pilot.press("4", "home", "left", "left")
        await until(pilot, f"ADE found · {counts['lenient']['ADE'].tp} spans")
        await pilot.press("m", "enter", "down")
        await until(pilot, f"ADE found · {counts['strict']['ADE'].tp} spans")
        assert "─ gold ─" in screen(pilot.app) and "─ predicted ─" in screen(pilot.app)


async def test_it_attaches_to_an_engine_and_notices_its_death(project):
    store = elsewhere(project)
    async with Dashboard(project).run_test() as pilot:
        with project.lock("engine"):
            store.enqueue([made_up_run("new", "mnlp", experiment="other")])
            store.update("new", status="running", round=1, phase="training", progress=0.5)
            await until(pilot, "round 1/2 · training")
            store.add_round("new", made_up_round(0, 100, 0.37, timings={"training": 20}))
            await until(pilot, "0.370")
            assert "s left" in screen(pilot.app)
            await pilot.press("5", "d")
            assert "new" in pilot.app.board.results and len(pilot.app.screen_stack) == 1
            await pilot.press("s")
            await until(pilot, "stopping")
            assert store.run("new").stop_asked
        await until(pilot, "■ stopped")


async def test_a_failed_run_shows_its_cause_and_deleting_asks_first(project):
    store = elsewhere(project)
    store.update("run10", status="failed", error="Out of [/memory].")
    async with Dashboard(project).run_test() as pilot:
        await until(pilot, "Out of [/memory].")
        await pilot.press("5", "d", "n")
        await until(pilot, "✗ Out of [/memory].")
        assert len(store.runs()) == 4
        await pilot.press("d", "y")
        await until(pilot, "3 runs")
    assert "run10" not in {run.id for run in store.runs()}


async def test_the_form_starts_a_run_which_resumes_under_its_own_settings(tmp_path):
    project = toy_project(tmp_path, settings=QUICK)
    store = elsewhere(project)
    async with Dashboard(project).run_test() as pilot:
        await until(pilot, "ready for a first run")
        await pilot.press("n", "tab", "tab", "x", "enter")
        await until(pilot, "Invalid value for 'seeds'")
        await pilot.press("backspace", "7", "enter")
        await until(pilot, "✓ finished  random · seed 7")
        pilot.app.board.end_child()
        (run,) = store.runs()
        scores = store.rounds(run.id)[-1].counts
        store.db.execute("DELETE FROM rounds WHERE round = 1")
        store.update(run.id, status="stopped")
        (project.root / "alner.yaml").write_text("rounds: 3")
        await until(pilot, "■ stopped")
        await pilot.press("5", "r")
        await until(pilot, "✓ finished")
    assert [(r.id, store.rounds(r.id)[-1].counts) for r in store.runs()] == [(run.id, scores)]


async def test_an_empty_project_says_what_to_do_and_why_an_engine_failed(tmp_path):
    project = Project.create(tmp_path, settings=QUICK)
    async with Dashboard(project).run_test() as pilot:
        await until(pilot, "alner import")
        import_documents(Project(tmp_path), toy_documents(5))
        await until(pilot, "--split test")
        await pilot.press("n", "tab", "tab", "enter")
        await until(pilot, "no labelled test sentences")


async def test_a_type_with_too_few_spans_shows_no_figure(tmp_path):
    async with Dashboard(add_labelling(toy_project(tmp_path))).run_test() as pilot:
        for key in "1m":
            await pilot.press(key)
            await until(pilot, "ADE  too few to say · not learned yet")
            assert "0.75" not in screen(pilot.app)  # What ADE's counts would give.


@pytest.mark.parametrize("size", [(30, 8), (160, 36)])
async def test_no_key_breaks_a_page_whatever_the_run_and_its_text(tmp_path, size):
    odd = "[/b]\x1b[2J[@click=app.quit]"
    project = add_labelling(stored_project(tmp_path, (*FORTY[:2], "[/x]"), seeds=1, rounds=1))
    project.db.execute("UPDATE sentences SET text = ? || text, section = ?", (odd, odd))
    project.db.execute("UPDATE documents SET name = ? || name", (odd,))
    RunStore(project).enqueue([made_up_run("idle", experiment="other")])
    async with Dashboard(project).run_test(size=size) as pilot:
        for run in ("idle", "live", "run10"):
            pilot.app.board.pinned = run
            for keys in ("1 end", "2 left", "3 v v", "4 w enter", "5"):
                await pilot.press(*keys.split())
                assert "\x1b" not in screen(pilot.app)
        assert pilot.app.is_running


def test_opening_loads_nothing_heavy(project):
    code = """
import asyncio, pathlib, sys
from alner_tui.store import Project
from alner_tui.tui.dashboard import Dashboard
async def main():
    async with Dashboard(Project(pathlib.Path(sys.argv[1]))).run_test(size=(200, 60)) as pilot:
        await pilot.pause()
asyncio.run(main())
assert not {"numpy", "scipy", "torch", "jinja2"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, project.root], check=True)


def test_without_a_terminal_it_says_so(project):
    assert "needs a terminal" in alner("tui", "-p", project.root, check=False).stderr


async def test_news_may_come_while_a_page_is_being_built(project):
    app = Dashboard(project)
    async with app.run_test() as pilot:

        async def news():
            app.board.match = "strict"
            await app.redraw()

        await asyncio.gather(app.action_page(3), news())
        await until(pilot, "confusion on the test set · strict")
