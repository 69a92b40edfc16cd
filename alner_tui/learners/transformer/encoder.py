"""Loading an encoder, from disk if it is there, and never running its code."""

from hashlib import sha256
from pickle import UnpicklingError
from typing import Any

from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, logging

from alner_tui.errors import AlnerError
from alner_tui.learners.transformer.encoder_files import (
    NO_TOKENIZER,
    diagnose,
    folder_of,
    how_to_fetch,
)


def load_encoder(
    name: str, lowercase: bool | None = None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # Given a name, transformers calls the hub even for cached files. Given a folder, it never does.
    folder = folder_of(name)
    source = str(folder or name)
    options: dict[str, Any] = {"local_files_only": bool(folder), "trust_remote_code": False}
    try:
        tokenizer = _load_tokenizer(source, lowercase, options)
        encoder = _load_weights(source, options)
    except Exception as error:  # The hub's client raises many unrelated kinds.
        known = diagnose(name, folder)
        raise known or _explained(error, name, how_to_fetch("NAME" if folder else name)) from None
    return encoder, tokenizer


def fingerprint(encoder: nn.Module) -> str:
    """It changes with the weights, so that a replaced folder is not taken for the old one."""
    weights = (weight.detach().flatten()[:256] for weight in layers_of(encoder).parameters())
    return sha256(b"".join(weight.numpy().tobytes() for weight in weights)).hexdigest()[:12]


def layers_of(encoder: nn.Module) -> nn.ModuleList:
    return next(module for module in encoder.modules() if isinstance(module, nn.ModuleList))


def keep_layers(encoder: PreTrainedModel, count: int) -> None:
    """Drop those above the lowest `count`."""
    if count < len(layers := layers_of(encoder)):
        del layers[count:]
        encoder.config.num_hidden_layers = count


def _explained(error: Exception, name: str, remedy: str) -> AlnerError:
    if isinstance(error, AlnerError):
        return error
    cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
    if isinstance(error, UnpicklingError):  # Torch's message advises the unsafe reader.
        cause = "pytorch_model.bin is damaged, or holds more than weights"
    return AlnerError(f"The encoder '{name}' cannot be loaded ({cause}).", remedy)


def _load_weights(name: str, options: dict[str, Any]) -> PreTrainedModel:
    """Safetensors, or else a .bin file through torch's reader that admits only tensors."""
    encoder: PreTrainedModel
    encoder, report = AutoModel.from_pretrained(
        name, dtype="float32", weights_only=True, output_loading_info=True, **options
    )
    # Missing weights are left random. A few, such as the unused pooler's, are often missing.
    if 2 * len(report["missing_keys"]) > len(encoder.state_dict()):
        problem = "Most of the encoder's weights are not in its file."
        raise AlnerError(problem, "Check model_type in its config.json.", name)
    return encoder


def _load_tokenizer(
    name: str, lowercase: bool | None, options: dict[str, Any]
) -> PreTrainedTokenizerBase:
    tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(name, **options)
    # Without its files, a tokenizer is made all the same, of special tokens and little else.
    if len(tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)) < 2:
        raise AlnerError(*NO_TOKENIZER, name)
    if hasattr(tokenizer, "do_lower_case"):
        # Bio_ClinicalBERT has a cased vocabulary, but no file that says so.
        if lowercase is None:
            lowercase = tokenizer.do_lower_case and "The" not in tokenizer.get_vocab()
        if lowercase != tokenizer.do_lower_case:
            return AutoTokenizer.from_pretrained(name, do_lower_case=lowercase, **options)
    return tokenizer
