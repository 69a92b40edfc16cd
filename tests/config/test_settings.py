import pytest

from alner_tui.config import Settings, load_settings
from alner_tui.config.budget import Budget, Unit
from alner_tui.config.example import render_settings
from alner_tui.config.loading import load_preset
from alner_tui.errors import AlnerError
from tests.helpers import ROOT


def load(tmp_path, text, **flags):
    (tmp_path / "alner.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(tmp_path / "alner.yaml", flags)


def test_the_example_file_is_every_setting_at_its_default():
    example = ROOT / "config.example.yaml"
    assert example.read_text("utf-8") == render_settings(), "run `make config`"
    assert load_settings(example) == Settings()


def test_every_setting_has_a_comment():
    schema = Settings.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        assert all("description" in field for field in section.get("properties", {}).values())


def test_a_new_projects_file_sets_only_what_was_chosen(tmp_path):
    assert load(tmp_path, render_settings({})) == Settings()
    types, chosen = load_preset("n2c2")
    settings = load(tmp_path, render_settings(chosen))
    assert settings == Settings.model_validate(chosen)
    assert (len(types), len(settings.batches), settings.transformer.recipe) == (9, 4, "paper")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rounds: 2\nstratgy: lc", r"line 2: Unknown setting 'stratgy'. Did you mean 'strategy'"),
        ("transformer:\n  recipe: fast\n  encodr: x", r"line 3: .* Did you mean 'encoder'"),
        ("encoder: x", "belongs under 'transformer:'"),
        ("\nbatch: 12x", r"line 2: Invalid value for 'batch'. A budget is"),
        ("rounds: [1\nseeds: 2", "line 2: This is not valid YAML"),
        ("- rounds", "key: value"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(AlnerError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    assert load(tmp_path, "rounds: 2\r\nrare: A, B\r\n".encode(encoding)).rare == ("A", "B")


def test_flags_override_the_file_and_a_list_sets_the_rounds(tmp_path):
    settings = load(tmp_path, "rounds: 9\nseeds: 3\nlearner: features", batch="250,1%", seeds=None)
    assert settings.batches == [Budget(250, Unit.SENTENCES), Budget(1, Unit.PERCENT)]
    assert (settings.seeds, settings.learner) == ((3,), "features")
