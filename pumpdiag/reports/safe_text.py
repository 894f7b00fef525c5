"""Users' text, made safe to put in a workbook or a CSV file."""

import re
from collections.abc import Iterable

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_EXCEL_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CELL_LIMIT, _SHEET_NAME_LIMIT, _FOOTER_LIMIT = 32_767, 31, 70


def printable(text: str) -> str:
    """With a space for each character that a workbook cannot hold."""
    return _NOT_XML.sub(" ", text.replace("\r\n", "\n"))


def cell_text(text: str) -> str:
    # Excel would show `_x0041_` as `A`.
    return shortened(_EXCEL_ESCAPE.sub("_x005F_", printable(text)), _CELL_LIMIT)


def footer_text(text: str) -> str:
    # `&` starts a code, and Excel rejects a footer of more than 255 characters.
    return shortened(" ".join(printable(text).split()), _FOOTER_LIMIT).replace("&", "&&")


def sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """The nearest name that Excel allows, and that no other sheet has."""
    legal = " ".join(re.sub(r"[\[\]:*?/\\]", "-", printable(wanted)).split()).strip("' ")
    # Excel keeps `History` for itself.
    used = {"history", *(name.lower() for name in taken)}
    name, copies = shortened(legal or "Pump", _SHEET_NAME_LIMIT), 1
    while name.lower() in used:
        copies += 1
        suffix = f" ({copies})"
        name = shortened(legal or "Pump", _SHEET_NAME_LIMIT - len(suffix)) + suffix
    return name


def shortened(text: str, limit: int) -> str:
    """Excel counts in UTF-16 units."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * limit:
        return text
    return units[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"
