"""The device and the precision to run on."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import torch

from alner_tui.config.settings import TransformerSettings
from alner_tui.errors import AlnerError
from alner_tui.learners.transformer.trial import trial_step

# oneDNN keeps a compiled kernel for each of 1,024 shapes. Batches seldom repeat a shape, so that
# costs a gigabyte and saves no time.
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")


@dataclass(frozen=True)
class Hardware:
    """The device that a model runs on, its float type, and whether it can score in 8 bits."""

    device: torch.device
    dtype: torch.dtype
    has_int8: bool  # For scoring.

    @classmethod
    def choose(cls, settings: TransformerSettings) -> Hardware:
        """`auto` takes the first accelerator that passes a trial step, or else the processor."""
        for name in [*_accelerators(), "cpu"] if settings.device == "auto" else [settings.device]:
            try:
                return cls._tried(torch.device(name), settings.precision)
            except Exception as error:  # Each backend fails in its own way.
                cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        problem = f"The device '{settings.device}' is not available ({cause.rstrip('.')})."
        raise AlnerError(problem, "Set transformer.device to auto.")

    @classmethod
    def _tried(cls, device: torch.device, precision: str) -> Hardware:
        is_auto = precision == "auto"
        is_half = _holds(lambda: _has_bfloat16(device)) if is_auto else precision == "bfloat16"
        dtype = torch.bfloat16 if is_half else torch.float32
        if device.type != "cpu":
            trial_step(device, dtype)
            return cls(device, dtype, False)
        return cls(device, dtype, is_auto)

    def __str__(self) -> str:
        return f"{self.device} {str(self.dtype).removeprefix('torch.')}{', int8' * self.has_int8}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def scale(self, pieces: int) -> int:
        """A batch size for scoring: an accelerator wants far more at once than a processor."""
        return pieces if self.device.type == "cpu" else 12 * pieces


def _accelerators() -> list[str]:
    probes: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
    }
    return [name for name, probe in probes.items() if _holds(probe)]


def _holds(probe: Callable[[], bool]) -> bool:
    """Some probes are private to torch, so one that is renamed or fails means no."""
    try:
        return probe()
    except Exception:
        return False


def _has_bfloat16(device: torch.device) -> bool:
    """Only native support counts: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.cpu._is_avx512_bf16_supported()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()  # False where oneDNN is told not to.
    )
