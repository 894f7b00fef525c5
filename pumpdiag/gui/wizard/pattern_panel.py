"""One pattern, with what is needed to judge it and the buttons that decide on it."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from pumpdiag.domain.learning.patterns import PatternSummary
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.gui.plots.patterns import PatternTimeline
from pumpdiag.gui.plots.profile import TagProfile
from pumpdiag.gui.widgets.labels import PlainLabel, plain_caption
from pumpdiag.gui.widgets.layout import STRETCH, button, column, row
from pumpdiag.gui.widgets.tabs import tabs
from pumpdiag.gui.widgets.text_field import EntryLine
from pumpdiag.gui.workspace import Workspace
from pumpdiag.presentation.formats import counted, format_percent
from pumpdiag.presentation.patterns import describe_pattern


class PatternPanel(QFrame):
    def __init__(self, workspace: Workspace, pump: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self._workspace, self._pump = workspace, pump
        self.pattern: int | None = None
        self.title, self.words = PlainLabel(role="heading", wrap=False), PlainLabel(role="heading")
        self.facts = PlainLabel()
        self.name = EntryLine("Name it, if you know what it is")
        self.name.setAccessibleName("Pattern name")
        self.name.typed.connect(lambda name: self._decide("Name", name=name))
        self.profile, self.timeline = TagProfile(), PatternTimeline()
        self.accept = button("Accept", self._accept, tip="Agree with what PF-IFF proposes.")
        self.veto = button("Veto", self._veto, tip="This pattern is no sign of a failure.")
        self.reassign = QPushButton("Reassign")
        self.reassign.setMenu(QMenu(self.reassign))
        for each in (self.accept, self.veto):
            each.setCheckable(True)
        self.withdraw = button("Clear", self._withdraw, tip="Leave this pattern to PF-IFF again.")
        self.pictures = tabs({"Tag profile": self.profile, "When it occurred": self.timeline})
        buttons = row(self.accept, self.veto, self.reassign, self.withdraw, STRETCH)
        head = row(self.title, (self.name, 1))
        self.setLayout(
            column(head, self.words, self.facts, buttons, (self.pictures, 1), gap=6, margin=10)
        )

    def show_pattern(self, pattern: int) -> None:
        results, modes = self._results, self._workspace.summary.modes
        assert results.clustering and results.review
        is_typing = self.name.isModified() and pattern == self.pattern
        self.pattern = pattern
        decision = self._decision
        self.title.setText(f"Pattern {pattern}")
        self.words.setText(describe_pattern(results.clustering, pattern, results.tag_table))
        self.facts.setText(_facts(self._summary, bool(results.sisters)))
        if not is_typing:
            self.name.setText(decision.name)
        self.profile.show_pattern(results.clustering, pattern, results.tag_table)
        self.timeline.show_patterns(
            results.clustering, results.tag_table, results.review, results.history, modes
        )
        self.timeline.select(pattern)
        self.accept.setChecked(decision.action == "accept")
        self.veto.setChecked(decision.action == "veto")
        self.withdraw.setEnabled(decision.action is not None)
        self._list_modes([mode for mode in results.review.counts.columns if mode in modes])

    @property
    def _results(self) -> PumpResults:
        return self._workspace.results(self._pump)

    @property
    def _summary(self) -> PatternSummary:
        review = self._results.review
        assert review
        return next(summary for summary in review.patterns if summary.pattern == self.pattern)

    @property
    def _decision(self) -> PatternDecision:
        each = (d for d in self._results.decisions if d.pattern == self.pattern)
        return next(each, PatternDecision(pattern=self.pattern or 0))

    def _list_modes(self, modes: list[str]) -> None:
        menu = self.reassign.menu()
        menu.clear()
        for mode in modes:
            action = menu.addAction(plain_caption(mode))
            action.triggered.connect(partial(self._reassign, mode))
        self.reassign.setEnabled(bool(modes))

    def _accept(self) -> None:
        self._decide("Accept", action="accept", mode=self._summary.proposed)

    def _veto(self) -> None:
        self._decide("Veto", action="veto", mode=None)

    def _reassign(self, mode: str, _checked: bool = False) -> None:
        self._decide("Reassign", action="reassign", mode=mode)

    def _withdraw(self) -> None:
        self._decide("Clear the decision on", action=None, mode=None)

    def _decide(self, verb: str, **changes: Any) -> None:
        decision = self._decision.replace(**changes)
        decisions = [d for d in self._results.decisions if d.pattern != decision.pattern]
        if decision.action or decision.name:
            decisions.append(decision)
        decisions.sort(key=lambda each: each.pattern)
        self._workspace.edit_decisions(self._pump, decisions, f"{verb} pattern {decision.pattern}")
        self.accept.setChecked(self._decision.action == "accept")
        self.veto.setChecked(self._decision.action == "veto")


def _facts(summary: PatternSummary, has_sisters: bool) -> str:
    before = counted(summary.failures, "separate failure" if summary.failures > 1 else "failure")
    whose = " of this pump or its sisters" if has_sisters else ""
    facts = (
        f"It came before {before}{whose}, and makes up "
        f"{format_percent(summary.healthy_share, 1)} of healthy running."
    )
    counts_as = f"It counts as {summary.assigned or 'normal running'}"
    if summary.assigned == summary.proposed:
        return f"{facts} {counts_as}. {summary.reason}"
    return f"{facts} {counts_as}, though PF-IFF proposed {summary.proposed or 'normal running'}."
