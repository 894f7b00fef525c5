"""Accepting a Watch as the new normal."""

from pumpdiag import api
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.gui.workspace import Workspace

ACCEPT = "Accept as the new normal"


def accept_watch(workspace: Workspace, pump: str, watch: Alarm) -> None:
    said = f"{pump} was retrained. To take this back, delete its healthy reference in Trends."
    workspace.run(
        "Learning the new normal",
        api.accept_watch,
        workspace.folder,
        pump,
        watch,
        done=lambda _: workspace.notify(said, "good"),
        rewrites=["history", "decisions"],
    )
