"""Settings: `alner.yaml`, overridden by flags."""

from alner_tui.config.loading import load_settings
from alner_tui.config.settings import Settings

__all__ = ["Settings", "load_settings"]
