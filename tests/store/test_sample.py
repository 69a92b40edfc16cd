from alner_tui.lexicon import Lexicon
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sample import freeze_sample
from alner_tui.text import Document


def steps_to_freeze(folder, size):
    project, steps = Project.create(folder, ["ADE"], {"labelling": {"held_out_share": 0.4}}), []
    import_documents(project, (Document(str(n), f"Note {n}") for n in range(size)))
    project.db.set_progress_handler(lambda: steps.append(1), 1_000)
    freeze_sample(project, Lexicon())
    return len(steps)


def test_the_database_steps_of_listing_a_sample_grow_with_the_pool_and_no_faster(tmp_path):
    small, large = (steps_to_freeze(tmp_path / str(size), size) for size in (700, 7_000))
    assert 0 < large < 11 * small
