"""Which text encoding some bytes are in."""

from itertools import islice

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name

_UNICODE = ["utf_8", "utf_32", "utf_16", "utf_16_le", "utf_16_be"]
_CODE_PAGES = ["cp1252", "cp1251", "cp949", "cp932", "gb18030"]


def encoding_of(data: bytes, earlier: str | None = None) -> str | None:
    """None for bytes that are not text. `earlier`, the last file's, wins among equals."""
    names = [*_UNICODE, iana_name(earlier or "cp1252", strict=False), *_CODE_PAGES]
    # Rows of digits would drown the few letters that tell encodings apart.
    worded = b"\n".join(islice((line for line in data.splitlines() if not line.isascii()), 20))
    sample = data[:20_000] if b"\0" in data[:20] or not worded else worded
    matches = from_bytes(sample, cp_isolation=names, threshold=100, enable_fallback=False)
    # The library's own choice among equals takes a lone `°C` for Korean.
    ranks = [(m.encoding != "utf_8", round(m.chaos, 1), names.index(m.encoding)) for m in matches]
    return names[min(ranks)[-1]] if ranks else None
