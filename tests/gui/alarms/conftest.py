from tests.gui.plots.pump import results, show, workspace  # noqa: F401
