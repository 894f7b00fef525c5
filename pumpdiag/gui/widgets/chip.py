"""A pump's condition as a coloured badge."""

from pumpdiag.gui.widgets.labels import PlainLabel
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.shades import text_colour_on


class ConditionChip(PlainLabel):
    def __init__(self) -> None:
        super().__init__(role="heading", wrap=False)
        self.setFixedHeight(self.fontMetrics().height() + 6)

    def show_condition(self, condition: str) -> None:
        fill = state_colour(condition)
        self.setText(condition)
        self.setStyleSheet(
            f"background: {fill}; color: {text_colour_on(fill)}; border-radius: 4px; padding: 0 8px"
        )
