"""Messages are worded for the command line too. The window leaves that part out."""

import re

_ASIDE = re.compile(r" \((?:`pumpdiag |--set )[^)]*\)")
_ALTERNATIVE = re.compile(r", or (?:[^.,]* )?--set [^ ]*(?=\.(?: |$))")
_QUOTED = re.compile(r"`([^`]*)`")
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
_COMMAND = re.compile(r"`pumpdiag |(?<!\S)--(?:set|pump|sensors|failures)\b")


def for_the_window(text: str) -> str:
    return _QUOTED.sub(r"“\1”", "\n".join(map(_without_commands, text.split("\n"))))


def _without_commands(line: str) -> str:
    first, *others = _SENTENCE_END.split(_ALTERNATIVE.sub("", _ASIDE.sub("", line)))
    return " ".join([first, *(sentence for sentence in others if not _COMMAND.search(sentence))])
