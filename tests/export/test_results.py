import csv
import json
from html.parser import HTMLParser

import pytest

from alner_tui.analysis.batches import BatchContents, batches
from alner_tui.analysis.mistakes import readings
from alner_tui.analysis.results import load_results
from alner_tui.errors import AlnerError
from alner_tui.evaluation.records import Selection
from alner_tui.export.results import export_results
from alner_tui.formats.plumbing.output import spreadsheet_safe
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import read_sentences
from alner_tui.store.types import rename_type
from alner_tui.text import Document, Span, Stretch
from tests.helpers import alner, marked, toy_project
from tests.stored_runs import TWO, add_labelling, made_up_round, made_up_run, stored_project

MARKUP = '<img src=x alt="'


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def tags(path):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(path.read_text("utf-8"))
    return found


def one_run(project, **others):
    """It selected every sentence."""
    store = RunStore(project)
    store.enqueue([made_up_run("run", **others)])
    store.add_round("run", made_up_round(0, 100, 0.5, memory={"term": "Zebediah"}))
    picks = [Selection(s.id, -0.5, "has 'Zebediah'") for s in read_sentences(project)]
    store.add_selections("run", 0, picks)
    return store


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    project = stored_project(tmp_path_factory.mktemp("export") / "project", TWO, rounds=2)
    printed = alner("export", "-p", project.root).stdout.split("\n")
    assert printed[0] == str(project.root / "results" / "report.html")
    return project, project.root / "results"


def test_results_csv_keeps_the_contract(exported):
    table = rows(exported[1] / "results.csv")
    columns = (
        "run learner strategy seed round sentences tokens spans match label precision recall f1"
    )
    assert list(table[0])[:13] == columns.split()
    assert len(table) == 6 * 3 * 3 * 5
    assert {row["label"] for row in table} == {"ADE", "Drug", "micro", "macro", "rare"}
    assert {(row["round"], row["sentences"]) for row in table} == {
        ("0", "12"),
        ("1", "24"),
        ("2", "36"),
    }


def test_selections_join_to_the_imported_documents(exported):
    project, folder = exported
    places = {(s.document, s.start, s.end) for s in read_sentences(project)}
    table = rows(folder / "selections.csv")
    assert len(table) == 6 * 3 * 12
    assert {(row["document"], int(row["start"]), int(row["end"])) for row in table} <= places
    assert all(bool(row["entropy"]) == (row["round"] != "0") for row in table)


def test_the_three_files_agree(exported):
    folder = exported[1]
    last = [
        float(row["f1"])
        for row in rows(folder / "results.csv")
        if (row["strategy"], row["round"], row["match"], row["label"])
        == ("random", "2", "strict", "ADE")
    ]
    (experiment,) = json.loads((folder / "summary.json").read_text())["experiments"]
    figure = experiment["scores"]["strict"]["ADE"]["random"]["f1"]
    assert figure["mean"] == pytest.approx(sum(last) / 3)
    page = (folder / "report.html").read_text("utf-8")
    assert f"{figure['mean']:.3f} ±{figure['margin']:.3f}" in page
    assert experiment["provenance"]["data"] in page


def test_the_report_loads_nothing(exported):
    found = tags(exported[1] / "report.html")
    assert "svg" in dict(found)
    assert not [tag for tag, has in found if tag == "script" or {"src", "href"} & set(has)]


def test_no_text_or_local_path_leaves_unless_text_is_asked_for(tmp_path):
    project = toy_project(tmp_path / "Zebediah", [marked("n1", "Zebediah had {ADE|rash}.")])
    project.db.execute("UPDATE sentences SET section = 'Zebediah'")
    (project.root / "models" / "Zebediah").mkdir(parents=True)
    settings = {
        "transformer": {"encoder": "models/Zebediah"},
        "features": {"vectors": "C:\\Zebediah\\vectors.bin"},
        "labelling": {"guidelines": {"ADE": "as in Zebediah's rash"}},
    }
    one_run(project, settings=settings, error="/home/Zebediah: no space")
    assert not [p for p in export_results(project) if "Zebediah" in p.read_text("utf-8")]
    quoting = [p.name for p in export_results(project, None, True) if b"Zebediah" in p.read_bytes()]
    assert quoting == ["report.html", "selections.csv"]


def test_text_ids_and_type_names_stay_text(tmp_path):
    label = f"={MARKUP}"
    project = stored_project(tmp_path / "typed", ("Drug", label), seeds=1, rounds=1)
    project.db.execute("UPDATE documents SET name = ? || name", (f"@{MARKUP}",))
    project.db.execute("UPDATE sentences SET text = ? || text", (f"-{MARKUP}",))
    report, results, selections, _ = export_results(project, None, True)
    assert "img" not in dict(tags(report))
    assert "&lt;img src=x alt=&#34;" in report.read_text("utf-8")
    assert f"'{label}" in {row["label"] for row in rows(results)}
    assert {(row["document"][:2], row["text"][:2]) for row in rows(selections)} == {("'@", "'-")}


@pytest.mark.parametrize("cell", ["note-12", "-12", "a; -5 mg", "10.1/x_y z", "患者", -0.5, None])
def test_ordinary_cells_are_unchanged(cell):
    assert spreadsheet_safe(cell) == cell


@pytest.mark.parametrize(
    ("cell", "safe"),
    [("=1+1", "'=1+1"), (" +A1", "' +A1"), ("a;=1+1", "a;'=1+1"), ("a\n@SUM(1)", "a\n'@SUM(1)")],
)
def test_a_formula_is_text_under_any_list_separator(cell, safe):
    assert spreadsheet_safe(cell) == safe


def test_a_labelling_project_gives_no_figure_from_too_few_spans(tmp_path):
    report, results, _, summary = export_results(add_labelling(toy_project(tmp_path)))
    assert {row["label"] for row in rows(results)} == {"Drug", "micro"}
    scores = json.loads(summary.read_text())["experiments"][0]["scores"]["lenient"]
    assert scores["ADE"] == scores["rare"] == scores["macro"] == {"rare-first": None}
    assert "too few to say" in report.read_text("utf-8")


def test_a_batch_counts_a_token_under_two_spans_once(tmp_path):
    spans = (Span(0, 4, "Drug"), Span(0, 11, "ADE"), Span(17, 20, "ADE"))
    note = Document("n1", "lung cancer, and flu", spans, (Stretch(0, 20),))
    project = toy_project(tmp_path, [note])
    assert batches(project, one_run(project).run("run")) == [
        BatchContents(0, 1, 5, 3, 3, {"ADE": 2})
    ]


def test_a_renamed_type_is_not_taken_for_a_mistake(tmp_path):
    project = stored_project(tmp_path, TWO, seeds=1, rounds=1)
    result = load_results(project)[0]
    before = batches(project, result.run)
    rename_type(project.db, "ADE", "Harm")
    predicted = {span.label for _, spans in readings(project, result).values() for span in spans}
    assert predicted == {"Drug", "Harm"}
    assert batches(project, result.run) == before


def test_nothing_to_export_says_what_to_do(tmp_path):
    with pytest.raises(AlnerError, match="alner simulate"):
        export_results(toy_project(tmp_path))
    assert not (tmp_path / "results").exists()


def test_options_before_the_subcommand_are_not_ignored(exported):
    result = alner("export", "-p", exported[0].root, "results", check=False)
    assert "Options come after 'results'" in result.stderr
