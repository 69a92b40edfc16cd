"""Loading an encoder, from disk if it is there, and never running its code or a pickle."""

import os
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, logging

from alner_tui.errors import AlnerError
from alner_tui.learners.transformer.attention import use_short_attention


def load_encoder(
    name: str, lowercase: bool | None = None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    is_folder = Path(name).exists() or Path(name).is_absolute() or name.startswith(".")
    if is_folder and not (Path(name) / "config.json").is_file():
        raise AlnerError("The encoder's folder has no config.json.", _remedy("NAME"), name)
    # The network is the second resort, so that a machine with the encoder never calls out.
    for local in (True,) if is_folder else (True, False):
        try:
            options: dict[str, Any] = {"local_files_only": local, "trust_remote_code": False}
            encoder = AutoModel.from_pretrained(
                name, dtype="float32", use_safetensors=True, **options
            )
            use_short_attention(encoder)
            return encoder, _load_tokenizer(name, lowercase, options)
        except Exception as error:  # The hub's client raises many unrelated kinds.
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    problem = f"The encoder '{name}' cannot be loaded ({cause.rstrip('.')})."
    raise AlnerError(problem, _remedy("NAME" if is_folder else name))


def layers_of(encoder: nn.Module) -> nn.ModuleList:
    return next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))


def keep_layers(encoder: PreTrainedModel, count: int) -> None:
    """Drop those above the lowest `count`."""
    if count < len(layers := layers_of(encoder)):
        del layers[count:]
        encoder.config.num_hidden_layers = count


def _remedy(name: str) -> str:
    return (
        f"On a machine with internet, run `hf download {name} --local-dir encoder`, copy that "
        "folder here, and pass `--encoder FOLDER` or set transformer.encoder in alner.yaml; its "
        "weights must be safetensors. Or use `--learner features`, which needs no download."
    )


def _load_tokenizer(
    name: str, lowercase: bool | None, options: dict[str, Any]
) -> PreTrainedTokenizerBase:
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(name, **options)
    if hasattr(tokenizer, "do_lower_case"):
        # Bio_ClinicalBERT has a cased vocabulary, but no file that says so.
        if lowercase is None:
            lowercase = tokenizer.do_lower_case and "The" not in tokenizer.get_vocab()
        if lowercase != tokenizer.do_lower_case:
            return AutoTokenizer.from_pretrained(name, do_lower_case=lowercase, **options)
    return tokenizer
