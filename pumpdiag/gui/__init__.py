"""The window: the only package that imports Qt."""

import os

# Qt shares any tall fill among its threads, and waking them takes several times as long as filling.
os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
