"""Which text encoding some bytes are in."""

from itertools import filterfalse, islice

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import iana_name

_UNICODE = ["utf_8", "utf_32", "utf_16", "utf_16_le", "utf_16_be"]
_CODE_PAGES = ["cp1252", "cp1251", "cp949", "cp932", "gb18030"]


def encoding_of(data: bytes, earlier: str | None = None) -> str | None:
    """None for bytes that are not text. A code page that served `earlier` is preferred."""
    known = [iana_name(earlier, False)] if earlier and "utf" not in earlier.lower() else []
    if data[:1000].count(0) > len(data[:1000]) / 5:
        sample, candidates = data[:20_000], _UNICODE[1:]
    else:
        # Rows of digits would drown the few letters that tell encodings apart.
        lines = islice(filterfalse(bytes.isascii, data.splitlines()), 20)
        sample, candidates = b"\n".join(lines) or data[:1000], ["utf_8", *known, *_CODE_PAGES]

    def rank(match: CharsetMatch) -> tuple[int, float, int]:
        place = min(map(candidates.index, match.could_be_from_charset))
        return min(place, 1 + len(known)), round(match.chaos, 1), place

    matches = from_bytes(sample, cp_isolation=candidates, threshold=100, enable_fallback=False)
    return candidates[min(map(rank, matches))[-1]] if matches else None
