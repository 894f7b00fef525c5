"""The one place where a method is chosen."""

from pumpdiag.analysis.methods import default, published
from pumpdiag.analysis.methods.protocol import Method
from pumpdiag.domain.records.settings import Settings

_METHODS: dict[str, Method] = {"default": default, "published": published}


def method_of(settings: Settings) -> Method:
    return _METHODS[settings.method]
