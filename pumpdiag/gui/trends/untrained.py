"""What a view shows in place of results that need a model."""

from functools import partial

from pumpdiag.gui.widgets.layout import EmptyState
from pumpdiag.gui.workspace import Workspace


def untrained(workspace: Workspace, pump: str, what: str) -> EmptyState:
    hint = (
        f"This pump's {what} appear here once it has a model. Open the wizard and choose Run all."
    )
    open_wizard = partial(workspace.page_requested.emit, pump, "wizard")
    return EmptyState("No model yet", hint, [("Open the wizard", open_wizard)])
