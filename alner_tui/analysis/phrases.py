"""How a figure is written, on a screen and in the report alike."""

NOTHING = "–"
TOO_FEW = "too few to say"
_NAMES = {"micro": "micro-F1", "macro": "macro-F1", "rare": "rare-type F1"}


def f1_name(label: str) -> str:
    return _NAMES.get(label, f"{label} F1")


def spread(mean: float | None, margin: float | None, spec: str = ".3f") -> str:
    """A mean, and half its 95% interval where there is one."""
    if mean is None:
        return NOTHING
    return f"{mean:z{spec}}" if margin is None else f"{mean:z{spec}} ±{margin:{spec}}"


def gain(mean: float | None, margin: float | None = None) -> str:
    sign = "+" if mean is not None and round(mean, 3) >= 0 else ""
    return sign + spread(mean, margin)


def p_value(p: float | None) -> str:
    return NOTHING if p is None else "<.001" if p < 0.001 else f"{p:.3f}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"


def short(number: float) -> str:
    """For an axis: 1500 is 1.5k."""
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"
