"""The words by which people mark a total or a footnote in a table."""

import re
from collections.abc import Iterable

from bayesxl.tables.cells import label_key

_SURE = r"(?:grand|sub)[ -]?totals?|\S*[合総小] ?計|gesamtergebnis"
_TOTAL = r"totals?|sum|summe|(?:ins)?gesamt|計|男女計|総 ?数|全 ?国|全体|以上|totaa?le?|итого|всего|[合总]计|합계|총계"
_SUMMARY = (
    r"overall|national(?: rate)?|(?:nation|state) ?wide|avg|average|mean|median|min|max|minimum|maximum|count|sd|st\.? ?dev"
    r"|world|(?:european union|euro area)\b.*|平均値?|中央値|最[大小]値?|標準偏差|件数"
)
_AN_AVERAGE = re.compile(
    r"(?<!above )(?<!below )(?:\b(?:average|mean|median)|avg\.?|平均値?)$|\b(?:average|mean|median)(?::| of )"
)
_END = r"(?:\W*$|\s*[:(]|\s*\d+\s*[名人件]|\d(?:, ?\d+)*$)"  # perhaps a count or a footnote's number
_NOTE = re.compile(r"(?:notes?|sources?|n\.?b|注\d*|備考|出典|出所|資料)\s*[:).]|\(注|[※*†#]+ ?[^\W\d].* |[※†]")


def is_total(text: str) -> bool:
    """Such as Total, East Total or 合計 40 名. It may still be a real label, as in a total loss."""
    return bool(re.match(rf"(?:.* |\W*)(?:{_SURE}|{_TOTAL}){_END}|totals?(?:,| for| of| by| in) ", label_key(text)))


def totals_among(rows: Iterable[Iterable[str]]) -> set[str]:
    return set(filter(is_total, set().union(*rows)))


def is_surely_total(text: str) -> bool:
    return bool(re.match(rf"(?:.* |\W*)(?:{_SURE}){_END}|total ?:", label_key(text)))


def is_summary(text: str) -> bool:
    """A total, an average or the like."""
    return is_total(text) or bool(re.match(rf"(?:{_SUMMARY}){_END}", label_key(text)))


def is_average(text: str) -> bool:
    """Such as Weighted average or Median of states, but not Mean Girls or Above average."""
    return bool(_AN_AVERAGE.search(label_key(text)))


def is_note(text: str) -> bool:
    return bool(_NOTE.match(label_key(text)))
