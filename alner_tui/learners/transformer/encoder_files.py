"""Finding an encoder on disk, and saying what its folder lacks."""

import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from alner_tui.errors import AlnerError

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARIES = ("tokenizer.json", "vocab*", "*.model")
NO_TOKENIZER = (
    "The encoder has no tokenizer files, so it would read every word as unknown.",
    "Copy tokenizer.json or vocab.txt, and tokenizer_config.json, from where the weights came.",
)


def folder_of(name: str) -> Path | None:
    """The folder that is named, or a whole copy in the hub's cache. None: it must be fetched."""
    path = Path(name).expanduser()
    if path.exists() or path.is_absolute() or name.startswith("."):
        return path.absolute()  # Or a missing `./bert` would be taken for the hub's `bert`.
    cached = _cached(name)
    return cached if cached and _has(cached, _WEIGHTS) and _has(cached, _VOCABULARIES) else None


def how_to_fetch(name: str = "NAME") -> str:
    return (
        f"On a machine with internet, run `hf download {name} --local-dir encoder`, copy that "
        "folder here, and pass `--encoder FOLDER` or set transformer.encoder in alner.yaml. "
        "Or use `--learner features`, which needs no download."
    )


def diagnose(name: str, folder: Path | None) -> AlnerError | None:
    """Why an encoder did not load, if its files show it. The library's own messages mislead."""
    if folder and not (folder / "config.json").is_file():
        return AlnerError("The encoder's folder has no config.json.", how_to_fetch(), folder)
    if not (found := folder or _cached(name)):
        return None
    with suppress(OSError, ValueError, TypeError):
        if "model_type" not in json.loads((found / "config.json").read_bytes()):
            remedy = 'Add the encoder\'s family to it, such as "model_type": "bert".'
            return AlnerError("This names no model_type.", remedy, found / "config.json")
    is_spm_only = _has(found, ("*.model",)) and not _has(found, ("tokenizer.json",))
    if is_spm_only and not _reads_sentencepiece():
        problem = "The encoder's tokenizer is a SentencePiece file, which takes two more packages."
        return AlnerError(problem, "Run `pip install sentencepiece protobuf`.", found)
    if folder and not _has(folder, _VOCABULARIES):
        return AlnerError(*NO_TOKENIZER, folder)
    return None


def _cached(name: str) -> Path | None:
    with suppress(ValueError):  # It is no name that the hub allows.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            return Path(config).parent
    return None


def _has(folder: Path, patterns: tuple[str, ...]) -> bool:
    return any(path.is_file() for pattern in patterns for path in folder.glob(pattern))


def _reads_sentencepiece() -> bool:
    return all(map(find_spec, ("sentencepiece", "google", "google.protobuf")))
