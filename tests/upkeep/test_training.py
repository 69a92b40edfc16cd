import shutil

from safetensors.torch import load_file, save_file

from alner_tui.learners import Training
from alner_tui.learners.transformer.paper_recipe import _with_validation
from alner_tui.text import Example, Sentence
from alner_tui.workflows.simulate import simulate
from tests.helpers import toy_project


def test_the_paper_recipe_validates_on_whole_patients():
    examples = [Example(Sentence(n, "Is well.", group=f"p{n % 20}"), ()) for n in range(100)]
    kept, apart = (
        {e.sentence.group for e in own} for own in _with_validation(Training(examples, 0))
    )
    assert kept and apart and not kept & apart


def test_a_simulation_is_played_again_when_its_encoder_is_replaced(tmp_path, tiny_encoder):
    project, encoder = toy_project(tmp_path / "project"), tmp_path / "encoder"
    flags = {"transformer.encoder": str(encoder), "transformer.epochs": 1, "strategy": "random"}
    settings = project.settings(flags | {"learner": "transformer", "initial": "9", "rounds": 1})

    def run_id():
        return simulate(project, settings)[0].id

    shutil.copytree(tiny_encoder, encoder)
    first, weights = run_id(), load_file(tiny_encoder / "model.safetensors")
    save_file(weights, encoder / "model.safetensors")
    assert run_id() == first
    save_file({name: -own for name, own in weights.items()}, encoder / "model.safetensors")
    assert run_id() != first
