"""How the user writes dates. Only typed dates go by this: a file reads the same on any laptop."""

import locale
import re
import sys
from functools import cache

from pumpdiag.system.windows import registry_value


@cache
def regional_date_order() -> str:
    """Such as `dmy`; empty where the computer has no regional format."""
    pattern = str(registry_value(r"HKEY_CURRENT_USER\Control Panel\International", "sShortDate"))
    return order_in(pattern if sys.platform == "win32" else _posix_pattern())


def order_in(pattern: str) -> str:
    """Of a pattern in the style of Windows (`dd/MM/yyyy`) or of strftime (`%d/%m/%Y`)."""
    letters = re.sub(r"'.*?'|d{3,}", "", pattern).replace("%e", "d").replace("%F", "ymd")
    return "".join(dict.fromkeys(re.findall("[dmy]", letters.lower())))


def _posix_pattern() -> str:
    usual = locale.setlocale(locale.LC_TIME)
    try:
        is_set = locale.setlocale(locale.LC_TIME, "").partition(".")[0] not in ("C", "POSIX")
        return locale.nl_langinfo(locale.D_FMT) if is_set else ""
    except locale.Error:
        return ""
    finally:
        locale.setlocale(locale.LC_TIME, usual)
