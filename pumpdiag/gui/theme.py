"""The light and dark looks."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from pumpdiag.presentation.shades import blend
from pumpdiag.system.bundled import RESOURCES

ICONS = RESOURCES / "icons"


@dataclass(frozen=True)
class Theme:
    dark: bool
    window: str
    surface: str
    stripe: str
    text: str
    muted: str
    border: str
    grid: str
    accent: str
    on_accent: str
    selection: str
    good: str
    warning: str
    danger: str


LIGHT = Theme(
    dark=False,
    window="#f2f4f7",
    surface="#ffffff",
    stripe="#f8f9fb",
    text="#1b2330",
    muted="#5b6675",
    border="#d0d6de",
    grid="#e7eaef",
    accent="#0b62b8",
    on_accent="#ffffff",
    selection="#d8e8fa",
    good="#12754f",
    warning="#9a5b00",
    danger="#b92b27",
)
DARK = Theme(
    dark=True,
    window="#171b21",
    surface="#20252d",
    stripe="#242a33",
    text="#e5e9ef",
    muted="#9ca7b6",
    border="#3b434f",
    grid="#2e353f",
    accent="#62adf7",
    on_accent="#0d1620",
    selection="#29425f",
    good="#55c79a",
    warning="#eab14d",
    danger="#f5857f",
)


def current_theme() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(theme: Theme) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    # Fusion obeys the palette on every system; the native Windows style does not.
    app.setStyle("Fusion")
    app.setPalette(_palette(theme))
    app.setStyleSheet(_style_sheet(theme))


@cache
def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.surface, (role.Base, role.Button, role.ToolTipBase)),
        (theme.stripe, (role.AlternateBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.border, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(_faded(theme)))
    return palette


def _faded(theme: Theme) -> str:
    return blend(theme.surface, theme.muted, 0.6)


def _style_sheet(theme: Theme) -> str:
    tints = {
        f"{name}_tint": blend(theme.surface, getattr(theme, name), 0.11)
        for name in ("accent", "good", "danger")
    }
    return Template((RESOURCES / "window.qss").read_text(encoding="utf-8")).substitute(
        asdict(theme),
        **tints,
        # The warning colour is darkened to be legible, and would thin to beige.
        warning_tint=blend(theme.surface, "#ffc233", 0.13 if theme.dark else 0.2),
        faded=_faded(theme),
        accent_hover=blend(theme.text, theme.accent, 0.85),
        icons=ICONS.as_posix(),
    )
