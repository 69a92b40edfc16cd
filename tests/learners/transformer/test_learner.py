import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from alner_tui.config import load_settings
from alner_tui.config.settings import TransformerSettings
from alner_tui.errors import AlnerError
from alner_tui.learners import Resources, Training, create_learner, load_model, save_model
from alner_tui.learners.transformer import hardware
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.fast.dropout import drop
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.learners.transformer.paper_recipe import consolidate
from alner_tui.learners.transformer.pieces import WindowTokenizer, batches_by_length
from alner_tui.learners.transformer.trial import trial_step
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span
from tests.helpers import marked, toy_documents


def examples_of(documents):
    return [Example(Sentence(n, d.text), d.spans) for n, d in enumerate(documents, 1)]


def learner_for(encoder, text=(), **options):
    options = {"encoder": str(encoder), "learning_rate": 1e-2, "epochs": 30} | options
    settings = load_settings(None, {f"transformer.{key}": value for key, value in options.items()})
    return create_learner(Resources(settings, Lexicon(), text))


def mentions(model, text):
    return [(text[s.start : s.end], s.label) for s in model.predict([Sentence(0, text)]).spans[0]]


@pytest.fixture(scope="module")
def model(tiny_encoder):
    return learner_for(tiny_encoder).fit(Training(examples_of(toy_documents(200)), 0))


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return load_encoder(str(tiny_encoder))[1]


def test_it_learns_and_a_dropped_word_shifts_no_tag(model):
    expected = [("acute renal failure", "ADE"), ("heparin", "Drug")]
    assert mentions(model, "Developed acute renal failure after heparin on day 3.") == expected
    assert mentions(model, "Started \u200b \x01 heparin on day 3.")[-1] == expected[1]


def test_nothing_is_cut_off_a_long_sentence(tiny_encoder):
    long = marked("long", "stable " * 700 + "{Drug|warfarin}")
    trained = learner_for(tiny_encoder, epochs=25).fit(Training(examples_of([long]), 0))
    assert mentions(trained, long.text) == [("warfarin", "Drug")]


@given(st.lists(st.text("abc\u200b", min_size=1, max_size=20), min_size=1, max_size=60))
def test_each_word_is_tagged_once_at_its_first_piece(tokenizer, words):
    [windows] = WindowTokenizer(tokenizer, 24).windows([words])
    firsts = [window.pieces[head] for window in windows for head in window.heads]
    alone = [tokenizer(word, add_special_tokens=False)["input_ids"] for word in words]
    assert firsts == [pieces[0] if pieces else tokenizer.unk_token_id for pieces in alone]
    assert all(len(window.pieces) <= 24 for window in windows)


@given(st.lists(st.integers(1, 150), max_size=50))
def test_batches_hold_every_sentence_within_the_budget(sizes):
    batches = batches_by_length(np.array(sizes), np.array(sizes), 100)
    assert sorted(row for batch in batches for row in batch) == list(range(len(sizes)))
    assert all(len(b) == 1 or len(b) * max(sizes[row] for row in b) <= 100 for b in batches)


def test_a_saved_model_predicts_the_same(model, tmp_path):
    sentences = [example.sentence for example in examples_of(toy_documents(30, seed=5))]
    save_model(model, tmp_path)
    before, after = model.predict(sentences), load_model(tmp_path).predict(sentences)
    np.testing.assert_array_equal(before.marginals, after.marginals)
    assert before.spans == after.spans
    assert not model.predict([]).spans


def test_eight_bits_change_little_and_do_not_depend_on_the_batch(model):
    if not model.hardware.has_int8:
        pytest.skip("scores on an accelerator")
    sentences = [example.sentence for example in examples_of(toy_documents(30, seed=5))]
    quick, exact = model.predict(sentences), replace(model, input_ranges={}).predict(sentences)
    assert quick.spans == exact.spans
    assert 0 < np.abs(quick.embeddings - exact.embeddings).mean() < 0.05
    alone = model.predict(sentences[:1])
    np.testing.assert_allclose(alone.marginals, quick.marginals[quick.words_of(0)], atol=0.01)


def test_threads_change_no_result_and_stop_when_told(model):
    sentences = [example.sentence for example in examples_of(toy_documents(600, seed=6))]
    one_by_one = [spans for sentence in sentences for spans in model.predict([sentence]).spans]

    def stop(share):
        raise InterruptedError

    usual = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        assert model.predict(sentences).spans == one_by_one
        with pytest.raises(InterruptedError):
            model.predict(sentences, stop)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(usual)


def test_a_model_with_fewer_layers_is_saved_whole(tiny_encoder, tmp_path):
    encoder, tokenizer = load_encoder(str(tiny_encoder))
    encoder.config.num_hidden_layers = 3
    type(encoder)(encoder.config).save_pretrained(tmp_path / "deep")
    tokenizer.save_pretrained(tmp_path / "deep")
    examples = examples_of(toy_documents(600))
    text, training = [example.sentence for example in examples], Training(examples[:20], 0)
    trained = learner_for(tmp_path / "deep", text, layers=2, epochs=2).fit(training)
    save_model(trained, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert len(loaded.tagger.encoder.encoder.layer) == 2
    assert (loaded.threshold, loaded.reads_passages) == (trained.threshold, True)
    np.testing.assert_array_equal(loaded.predict(text).marginals, trained.predict(text).marginals)


def test_dropout_loses_its_share_at_each_place_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop(torch.ones(20_001, 8), 0.1)
    np.testing.assert_allclose((dropped == 0).float().mean(dim=0), 0.1, atol=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("in_floats", [False, True])
def test_dropout_passes_differ_by_seed_alone(model, monkeypatch, in_floats):
    monkeypatch.setattr("alner_tui.learners.transformer.model._SENTENCES_A_SEED", 70)
    model = replace(model, input_ranges={}) if in_floats else model
    sentences = [Sentence(n, f"Started heparin on day {n}.") for n in range(130)]
    first, again, other = (model.sample(sentences, seed).marginals for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_type_that_was_not_on_offer_is_no_negative(tiny_encoder):
    examples = examples_of(toy_documents(300))
    partial = [
        Example(e.sentence, tuple(s for s in e.spans if s.label == "ADE"), frozenset({"ADE"}))
        for e in examples[60:]
    ]
    trained = learner_for(tiny_encoder).fit(Training(examples[:60] + partial, 0))
    assert mentions(trained, "Started insulin on day 4.") == [("insulin", "Drug")]


def test_no_spans_yet_gives_a_model_that_finds_none(tiny_encoder):
    trained = learner_for(tiny_encoder).fit(Training([Example(Sentence(1, "Stable."), ())], 0))
    assert mentions(trained, "Started insulin.") == []


def test_the_paper_recipe_continues_under_ewc_and_takes_new_types(tiny_encoder):
    learner = learner_for(
        tiny_encoder, recipe="paper", epochs=6, learning_rate=3e-3, ewc_strength=2
    )
    examples = examples_of(toy_documents(120))
    first = learner.fit(Training(examples, 0, is_round=True))
    extra = replace(examples[0], spans=(Span(0, 3, "Agent"),))
    second = learner.fit(Training([*examples[1:], extra], 1, start=first))
    assert second.types == ("ADE", "Agent", "Drug")
    assert mentions(second, "Started insulin on day 4.") == [("insulin", "Drug")]
    name = "encoder.encoder.layer.0.output.dense.weight"
    new, old = (trained.tagger.get_parameter(name) for trained in (second, first))
    (expected,) = torch.autograd.grad(2 / 2 * (first.fisher[name] * (new - old) ** 2).sum(), new)
    new.grad = torch.zeros_like(new)
    consolidate(second, first)
    assert expected.any()
    torch.testing.assert_close(new.grad, expected, atol=1e-12, rtol=1e-4)


def test_a_cased_vocabulary_is_not_lower_cased(tiny_encoder, tmp_path):
    encoder, tokenizer = load_encoder(str(tiny_encoder))
    encoder.save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\nThe\n")
    assert load_encoder(str(tmp_path))[1].tokenize("The") == ["The"]
    assert tokenizer.tokenize("Started") == ["started"]


def test_a_missing_encoder_says_how_to_supply_one(tmp_path):
    with pytest.raises(AlnerError, match="--encoder FOLDER"):
        learner_for(tmp_path)


def test_the_command_line_starts_without_heavy_libraries():
    probe = "import sys, alner_tui.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"torch", "numpy", "textual", "pydantic", "sklearn"} & set(loaded)


def test_ranges_keep_the_prefix_of_the_exported_format(model, tmp_path):
    ranges = {"encoder.layer.0.output.dense": torch.ones(64)}
    save_model(replace(model, input_ranges=ranges), tmp_path)
    assert "reaches.encoder.layer.0.output.dense" in load_file(tmp_path / "head.safetensors")
    assert load_model(tmp_path).input_ranges.keys() == ranges.keys()


def fail(*_, **__):
    raise RuntimeError("not implemented here")


def test_float32_is_used_when_a_private_probe_is_gone(monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert hardware.Hardware.choose(TransformerSettings(device="cpu")).dtype == torch.float32


def test_auto_takes_an_accelerator_only_after_a_trial_step(monkeypatch):
    monkeypatch.setattr(hardware, "_accelerators", lambda: ["cuda", "mps"])
    monkeypatch.setattr(hardware, "trial_step", lambda device, _: device.type == "mps" or fail())
    assert hardware.Hardware.choose(TransformerSettings()).device.type == "mps"
    monkeypatch.setattr(hardware, "trial_step", fail)
    assert hardware.Hardware.choose(TransformerSettings()).device.type == "cpu"
    with pytest.raises(AlnerError, match=r"'mps' is not available \(not implemented here"):
        hardware.Hardware.choose(TransformerSettings(device="mps"))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_trial_step_passes_where_training_works(dtype):
    with torch.no_grad():
        trial_step(torch.device("cpu"), dtype)


def test_a_step_asks_no_special_kernel_of_another_device(monkeypatch):
    """Like MPS, the meta device refuses `foreach=True`."""
    monkeypatch.setattr(torch.Tensor, "random_", fail)
    weight = torch.ones(8, device="meta", requires_grad=True)
    drop(weight, 0.1).sum().backward()
    clipped_step(optimizer := adamw([weight]))
    assert not optimizer.defaults["fused"]


@pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs Apple Silicon")
@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_it_trains_on_apple_silicon(tiny_encoder, recipe):
    learner = learner_for(tiny_encoder, device="mps", recipe=recipe, epochs=6, learning_rate=3e-3)
    trained = learner.fit(Training(examples_of(toy_documents(120)), 0))
    assert mentions(trained, "Started insulin on day 4.") == [("insulin", "Drug")]


def test_high_effort_teaches_a_second_encoder_and_saves_both(tiny_encoder, tmp_path):
    examples = examples_of(toy_documents(400))
    text, training = [example.sentence for example in examples], Training(examples[:60], 0)
    learner = learner_for(tiny_encoder, text, effort="high", large_encoder=str(tiny_encoder))
    trained = learner.fit(training)
    assert mentions(trained.large, "Started insulin on day 4.") == [("insulin", "Drug")]
    save_model(trained, tmp_path)
    members = [own.predict(text).marginals for own in (trained.usual, trained.large)]
    np.testing.assert_allclose(load_model(tmp_path).predict(text).marginals, sum(members) / 2)
    assert not hasattr(learner.fit(replace(training, is_round=True)), "large")
