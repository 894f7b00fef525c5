"""A box in which a date or time is typed as the user writes it, or picked from a calendar."""

from contextlib import suppress
from datetime import datetime, time

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QKeySequence, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QLineEdit

from pumpdiag import api
from pumpdiag.domain.errors import InputError
from pumpdiag.gui.icons import icon
from pumpdiag.gui.widgets.text_field import EntryLine

_END_OF_DAY = time(23, 59, 59)


class TimeField(EntryLine):
    """Not Qt's date editor, which has one spelling, cannot be empty and skips the laptop's
    daylight-saving hour."""

    _EXAMPLE, _WIDEST = "1 March 2025 14:00", "0000-00-00 00:00:00"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._shown: tuple[str, datetime | None] = ("", None)
        self.calendar: QCalendarWidget | None = None
        self.setAccessibleName(name)
        self.setToolTip(f"{name}, such as {self._EXAMPLE}. Alt+Down opens a calendar.")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self._WIDEST) + 42)
        self.pick = self.addAction(icon("calendar"), QLineEdit.ActionPosition.TrailingPosition)
        self.pick.setText("Pick a date")
        self.pick.setShortcut(QKeySequence("Alt+Down"))
        self.pick.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.pick.triggered.connect(self._open_calendar)
        self.typed.connect(self._show_as_read)

    def set_time(self, moment: datetime | None) -> None:
        self._shown = (self._format(moment) if moment else "", moment)
        self.setText(self._shown[0])

    def time(self) -> datetime | None:
        text = self.text().strip()
        if text == self._shown[0]:
            return self._shown[1]
        return api.read_time(text) if text else None

    def has_clock(self) -> bool:
        """Whether a time of day stands beside the date."""
        with suppress(InputError):
            return api.read_time(self.text(), time.min) == api.read_time(self.text(), time.max)
        return False

    def _format(self, moment: datetime) -> str:
        return moment.isoformat(" ", "seconds" if moment.second else "minutes")

    def _show_as_read(self) -> None:
        """So that a day taken for the month is seen at once."""
        with suppress(InputError):  # Whoever asks for the time says what is wrong with it.
            if moment := self.time():
                self._show_moment(moment)

    def _show_moment(self, moment: datetime) -> None:
        self._shown = (self._format(moment) if self.has_clock() else str(moment.date()), moment)
        self.setText(self._shown[0])

    def _time_if_valid(self) -> datetime | None:
        with suppress(InputError):
            return self.time()
        return None

    def _open_calendar(self) -> None:
        if self.calendar is None:
            self.calendar = QCalendarWidget(self)
            self.calendar.setWindowFlags(Qt.WindowType.Popup)
            self.calendar.setVerticalHeaderFormat(
                QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader
            )
            for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):  # Qt has them in red.
                self.calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
            self.calendar.setContentsMargins(1, 1, 1, 1)
            # Its own size leaves out the style sheet's padding.
            line = self.fontMetrics().height()
            self.calendar.setFixedSize(21 * line, 14 * line)
            self.calendar.clicked.connect(self._pick_day)
            self.calendar.activated.connect(self._pick_day)
        day = self._time_if_valid() or datetime.now()
        self.calendar.setSelectedDate(QDate(day.year, day.month, day.day))
        size, screen = self.calendar.size(), self.screen().availableGeometry()
        corner = self.mapToGlobal(self.rect().bottomLeft())
        if corner.y() + size.height() > screen.bottom():
            corner.setY(corner.y() - size.height() - self.height())
        corner.setX(min(corner.x(), screen.right() - size.width()))
        self.calendar.move(corner)
        self.calendar.show()
        self.calendar.setFocus()

    def _pick_day(self, day: QDate) -> None:
        assert self.calendar
        self.calendar.hide()
        kept = self._time_if_valid() or datetime.min
        self._show_moment(kept.replace(day.year(), day.month(), day.day()))
        self.typed.emit(self.text())


class DateField(TimeField):
    _EXAMPLE, _WIDEST = "1 March 2025", "0000-00-00"

    def _format(self, moment: datetime) -> str:
        return moment.date().isoformat()


def whole_days(first: DateField, last: DateField) -> tuple[datetime, datetime]:
    """From the start of one day to the end of the other."""
    start, end = first.time(), last.time()
    if start is None or end is None:
        raise InputError("The period needs both of its dates.", "Type or pick them.")
    if start.date() > end.date():
        raise InputError("The period ends before it starts.")
    return datetime.combine(start, time.min), datetime.combine(end, _END_OF_DAY)
