"""The device and the precision to run on."""

import os
from dataclasses import dataclass

import torch

from alner_tui.config.settings import TransformerSettings
from alner_tui.errors import AlnerError

# oneDNN keeps a compiled kernel for each of 1,024 shapes. Batches seldom repeat a shape, so that
# costs a gigabyte and saves no time.
os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    has_int8: bool  # For scoring.

    @classmethod
    def choose(cls, settings: TransformerSettings) -> "Hardware":
        try:
            device = torch.device(_best_device() if settings.device == "auto" else settings.device)
            torch.empty(1, device=device)
        except (RuntimeError, AssertionError):
            problem = f"The device '{settings.device}' is not available."
            raise AlnerError(problem, "Set transformer.device to auto.") from None
        is_auto = settings.precision == "auto"
        is_half = _has_bfloat16(device) if is_auto else settings.precision == "bfloat16"
        has_int8 = is_auto and device.type == "cpu" and _has_onednn_kernels()
        return cls(device, torch.bfloat16 if is_half else torch.float32, has_int8)

    def __str__(self) -> str:
        return f"{self.device} {str(self.dtype).removeprefix('torch.')}{', int8' * self.has_int8}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16)

    def scale(self, pieces: int) -> int:
        """A batch size for scoring: an accelerator wants far more at once than a processor."""
        return pieces if self.device.type == "cpu" else 12 * pieces


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _has_bfloat16(device: torch.device) -> bool:
    """Only native support counts: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(
        device.type == "cpu"
        and _has_onednn_kernels()
        and torch.cpu._is_avx512_bf16_supported()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()  # False where oneDNN is told not to.
    )


def _has_onednn_kernels() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported())
