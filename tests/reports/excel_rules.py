"""What makes Excel refuse or repair a workbook that LibreOffice opens."""

import math
import re
from itertools import combinations
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl import load_workbook

REFERENCE = re.compile(r"'((?:[^']|'')+)'!\$?[A-Z]*\$?\d+(:\$?[A-Z]*\$?\d+)?")


def assert_excel_accepts(path):
    book = load_workbook(path)
    references = [c.hyperlink.location for s in book for r in s.rows for c in r if c.hyperlink]
    with ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.endswith(".xml")]
        for name in parts:
            for element in ElementTree.fromstring(archive.read(name)).iter():
                tag, text = element.tag.rpartition("}")[2], element.text or ""
                assert tag != "f" or "charts/" in name, f"{name} holds a formula"
                references += [text] if tag in ("f", "definedName") else []
                if tag == "numCache" or (tag == "c" and element.get("t") == "n"):
                    assert all(math.isfinite(float(v.text)) for v in element.findall(".//{*}v"))
                if tag in ("min", "max", "majorUnit"):
                    assert math.isfinite(float(element.get("val")))
                if tag == "scaling" and element.find("{*}min") is not None:
                    low, high = element.find("{*}min"), element.find("{*}max")
                    assert high is None or float(low.get("val")) < float(high.get("val"))
                assert len(text) <= (255 if tag == "oddFooter" else 32_767)
    for reference in references:
        assert REFERENCE.fullmatch(reference)[1].replace("''", "'") in book.sheetnames
    for sheet in book:
        assert all(a.isdisjoint(b) for a, b in combinations(sheet.merged_cells.ranges, 2))
        assert not sheet.auto_filter.ref or not any(
            cell.coordinate in sheet.merged_cells for cell in sheet[sheet.auto_filter.ref][0]
        )
