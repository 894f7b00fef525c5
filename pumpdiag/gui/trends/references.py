"""The healthy reference on a chart, where it is drawn and moved as a mark is."""

from typing import Literal

from pumpdiag.domain.records.history import Interval, Mark
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.ink import Ink
from pumpdiag.gui.plots.strips import Span, Strip
from pumpdiag.gui.plots.time_axis import seconds
from pumpdiag.presentation.colours import state_colour
from pumpdiag.presentation.formats import format_time

_CHOSEN = Ink("Healthy reference", state_colour("Healthy"))
_FOUND = Ink("Reference in use", state_colour("Healthy"), "pale")


class Reference(Mark):
    """An entry of `History.references`, while it is edited."""

    kind: Literal["reference"] = "reference"  # type: ignore[assignment]

    @classmethod
    def of(cls, span: Interval) -> "Reference":
        return cls(start=span.start, end=span.end)


def reference_span(span: Interval, ink: Ink = _CHOSEN) -> Span:
    tip = (
        f"{ink.name}\nFrom {format_time(span.start)}\nto {format_time(span.end)}\n"
        "Later running is compared with this. A change takes effect when the model is retrained."
    )
    return Span(seconds(span.start), seconds(span.end), ink, "Healthy", tip, Reference.of(span))


def reference_strips(results: PumpResults) -> list[Strip]:
    """The running that the model took as healthy, and over it the engineer's own choice."""
    chosen = results.history.references
    used = results.learned.training.reference if results.learned else ()
    found = (s for s in used if not any(c.overlaps(s.start, s.end) for c in chosen))
    spans = [*(reference_span(span, _FOUND) for span in found), *map(reference_span, chosen)]
    return [Strip("Reference", spans)] if spans else []
