"""The colours of modes and states, the same in the window and the workbook.

The hues are from Okabe and Ito's and Paul Tol's colour-blind-safe sets. All are mid-tones, which
show on light and dark. Neighbouring modes differ in lightness, and each has its own marker, so
that they can be told apart in greyscale.
"""

from collections.abc import Sequence
from zlib import crc32

from pumpdiag.domain.records.history import NORMAL, UNKNOWN
from pumpdiag.presentation.shades import blend

_MODES = ("#0072B2", "#E69F00", "#CC79A7", "#8C6D31", "#56B4E9", "#AA4499", "#999933", "#44AA99")
_MARKERS = ("diamond", "triangle", "square", "circle", "star")
_GREEN, _RED, _GREY = "#009E73", "#CC3311", "#8A8F98"
_FIXED_MODES = {NORMAL: _GREEN, UNKNOWN: "#7F66D0", "": _GREY}

SUSPECT = "Suspect: "
"""Starts the cell that shows a suspect in place of an unknown mode."""
PERHAPS = "Perhaps: "
"""Starts the cell of a mode that is in doubt."""

DATE_COLOURS = ("#7F66D0", "#2F8FD0", "#44AA99", "#DDAA33", "#D55E00")
"""From the earliest to the latest."""

OVERLAY_COLOURS = ("#E68A00", "#1F9FD6", "#CC5FA7", "#2FA37A")
"""For traces that are drawn over another."""

STATE_COLOURS = {
    "NORMAL": _GREEN,
    "BROKEN": _RED,
    "RECOVERING": "#EE8866",
    "STOPPED": _GREY,
    "NO DATA": "#B0B4BA",
    "Down": _RED,
    "Alarm": "#D55E00",
    "Watch": "#DDAA33",
    "Cannot tell": "#6F8FB5",
    "Stopped": _GREY,
    "No alarm": "#44AA99",
    "Healthy": _GREEN,
    "Bad actor": "#AA4499",
    "good": _GREEN,
    "doubtful": "#DDAA33",
    "unusable": _RED,
}
"""Health states, a pump's conditions and a tag's grades."""


def mode_colour(mode: str, modes: Sequence[str]) -> str:
    """`modes` are the whole project's, so that a mode looks the same on every pump."""
    mode = UNKNOWN if mode.startswith(SUSPECT) else mode.removeprefix(PERHAPS)
    return _FIXED_MODES.get(mode) or _MODES[_mode_index(mode, modes) % len(_MODES)]


def mode_marker(mode: str, modes: Sequence[str]) -> str:
    """`diamond`, `triangle`, `square`, `circle` or `star`."""
    return _MARKERS[_mode_index(mode, modes) % len(_MARKERS)]


def state_colour(state: str) -> str:
    return STATE_COLOURS.get(state, _GREY)


def pattern_colour(pattern: int) -> str:
    """Patterns outnumber the colours that can be told apart, so show their numbers too."""
    hue = _MODES[(pattern - 1) % len(_MODES)]
    shade = (pattern - 1) // len(_MODES) % 3
    return (hue, blend(hue, "#FFFFFF", 0.4), blend(hue, "#000000", 0.3))[shade]


def time_colour(share: float) -> str:
    """From the earliest, at 0, to the latest, at 1."""
    position = min(max(share, 0.0), 1.0) * (len(DATE_COLOURS) - 1)
    below = min(int(position), len(DATE_COLOURS) - 2)
    return blend(DATE_COLOURS[below], DATE_COLOURS[below + 1], position - below)


def heat_colour(share: float, background: str = "#FFFFFF") -> str:
    """The fill of a heat map's cell, for a value from 0 to 1."""
    return blend(background, _MODES[0], min(max(share, 0.0), 1.0))


def _mode_index(mode: str, modes: Sequence[str]) -> int:
    return modes.index(mode) if mode in modes else crc32(mode.encode())
