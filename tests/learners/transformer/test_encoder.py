import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest
import torch
from safetensors.torch import load_file

from alner_tui.errors import AlnerError
from alner_tui.learners.transformer import encoder_files
from alner_tui.learners.transformer.encoder import load_encoder
from tests.helpers import ROOT, toy_project

# The hook refuses as well as records, so nothing leaves the machine even if the test fails.
WATCHED = """
import sys, threading
tried = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        tried.append(event)
        raise OSError("refused")
sys.addaudithook(refuse)
project, folder, out, first = sys.argv[1:]
__import__(first)
from alner_tui.cli import app
for arguments in (
    ["train", "-p", project, "--encoder", folder],
    ["train", "-p", project, "--encoder", "someone/tiny"],
    ["export", "model", "-p", project, "-o", out + "/model"],
    ["predict", out + "/model", out + "/note.txt", "-o", out + "/found.jsonl"],
):
    app(arguments, standalone_mode=False)
for thread in threading.enumerate():
    if not thread.daemon and thread is not threading.current_thread():
        thread.join()
assert not tried, tried
"""


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    """The encoder as older ones are published, with only pytorch_model.bin."""
    copy = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    return copy


def change_config(folder, **changes):
    config = json.loads((folder / "config.json").read_bytes()) | changes
    (folder / "config.json").write_text(json.dumps({k: v for k, v in config.items() if v}))


@pytest.mark.parametrize("imported_first", ["alner_tui", "transformers.modeling_utils"])
def test_no_socket_is_opened_with_the_encoder_on_disk(folder, tmp_path, imported_first):
    cached, commit = tmp_path / "home/hub/models--someone--tiny", "a" * 40
    shutil.copytree(folder, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    (tmp_path / "note.txt").write_text("Started heparin on day 3.")
    own = ("HF_", "TRANSFORMERS_", "DISABLE_", "DO_NOT_TRACK")
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    arguments = [toy_project(tmp_path / "p").root, folder, tmp_path, imported_first]
    result = subprocess.run(
        [sys.executable, "-c", WATCHED, *arguments],
        env=env | {"HF_HOME": str(tmp_path / "home")},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


def test_bin_weights_load_as_safetensors_do(folder, tiny_encoder):
    ours, theirs = (load_encoder(str(path))[0].state_dict() for path in (folder, tiny_encoder))
    torch.testing.assert_close(ours, theirs)


def test_a_bin_file_that_holds_other_objects_is_refused(folder):
    torch.save({"weight": Fraction(1, 2)}, folder / "pytorch_model.bin")
    with pytest.raises(AlnerError, match="more than weights"):
        load_encoder(str(folder))


@pytest.mark.parametrize("family", ["bert", "roberta", "deberta-v2"])
@pytest.mark.parametrize("lost", ["tokenizer*", "tokenizer.json"])
def test_weights_without_a_tokenizer_are_refused(folder, family, lost):
    change_config(folder, model_type=family)
    for path in [*folder.glob(lost), *folder.glob("vocab*")]:
        path.unlink()
    with pytest.raises(AlnerError, match="no tokenizer files"):
        load_encoder(str(folder))


def test_a_sentencepiece_file_names_the_packages_that_read_it(folder, monkeypatch):
    monkeypatch.setattr(encoder_files, "find_spec", lambda name: None)
    change_config(folder, model_type="deberta-v2")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    (folder / "spm.model").write_bytes(b"\n\x0e")
    with pytest.raises(AlnerError, match="pip install sentencepiece protobuf"):
        load_encoder(str(folder))


@pytest.mark.parametrize(
    ("family", "message"), [(None, '"model_type": "bert"'), ("deberta-v2", "Check model_type")]
)
def test_a_missing_or_wrong_model_type_is_named(folder, family, message):
    change_config(folder, model_type=family, num_hidden_layers=4)
    with pytest.raises(AlnerError, match=message):
        load_encoder(str(folder))
