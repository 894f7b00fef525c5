"""Mixing colours. The start page needs it, so it imports nothing of the project."""

from functools import cache


def blend(colour: str, other: str, share: float) -> str:
    """`colour` moved `share` of the way to `other`."""
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + "".join(f"{round(one + (two - one) * share):02X}" for one, two in pairs)


@cache
def text_colour_on(fill: str) -> str:
    # Black and white have equal contrast against a luminance of 0.18.
    return "#000000" if luminance(fill) > 0.18 else "#FFFFFF"


def luminance(colour: str) -> float:
    """Relative luminance as WCAG defines it: how light the colour is in greyscale."""
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))
