"""Which columns are about people. A workbook lists every label that it has learnt, and is made to be handed on."""

import math
import re
import unicodedata
from collections.abc import Sequence

from bayesxl.tables.column_types.people import CONTACT, has_name
from bayesxl.text import Text

NAMES = Text("it seems to hold people's names")
CONTACTS = Text("it seems to hold phone numbers or addresses")
NOTES = Text("it seems to hold notes")

FEW_CASES = 10  # a label with fewer cases on average may be one person, with their visits or orders
_CHOICES = 4  # so few labels may be the answers to a question, however they are written
_SAMPLE = 200

_PERSON = (
    "patient|customer|client|student|pupil|employee|staff|member|user|person|contact|owner|doctor|physician|nurse|"
    "surgeon|teacher|operator|inspector|agent|manager|rep|author|applicant|passenger|respondent|driver|by|"
    "患者|顧客|お客様|会員|学生|生徒|社員|従業員|担当|医師|主治医|教員|作業者|検査者|検査員|利用者|回答者|担当者"
)
_NAME_HEADING = (
    rf"^(?:(?:{_PERSON}|full|first|last|given|family|middle|sur|fore|nick|vor|nach)s? ?)*name$|^(?:nom|nombre)$"
    rf"|氏名|名前|姓名|苗字|名字|ふりがな|フリガナ|^[姓名]$|(?:{_PERSON})名$"
)
_CONTACT_HEADING = r"phone|\b(?:tel|mobile|cell|fax|contact|address|street)\b|telefon|電話|携帯|連絡先|住所"
_NOTE_HEADING = r"\b(?:note|comment|remark|memo)s?\b|備考|メモ|コメント|特記|自由記述"
_FULL_NAME = r"^[^\W\da-z][^\d ]*(?: [^\d ]+){0,2} [^\W\da-z][^\d ]*$"  # two to four words, with capitals and no digits
_WORD, _PHRASE, _SENTENCE = r"[^\W\d]{2}|[^\0-~]", r" |[^\0-~]{6}", r"(?: \S+){3}|[^\0-~]{12}"  # with spaces or without


def why_personal(name: str, labels: Sequence[str], cases: float = math.inf) -> Text | None:
    """The reason not to learn a column unasked: its labels name someone, its heading says so, or few cases share one."""
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", unicodedata.normalize("NFKC", name)).lower().strip()
    sample, are_rare = labels[:_SAMPLE], len(labels) > _CHOICES and cases < FEW_CASES * len(labels)

    def share(look: str, under: str = "") -> float:
        """The share of the labels that look so, or 0 under any other heading."""
        return sum(bool(re.search(look, text)) / len(sample) for text in sample) if re.search(under, heading) else 0

    lost_their_zero = len(set(map(len, sample))) == 1 and share(r"^\d{10,12}$") > 0.9  # phone numbers, in a spreadsheet
    if any(map(CONTACT.search, labels)) or lost_their_zero or share(r"^(?=.*\d).{7}", _CONTACT_HEADING) > 0.5:
        return CONTACTS
    if sum(map(has_name, sample)) >= max(2, len(sample) / 4) or share(_WORD, _NAME_HEADING) > 0.5:
        return NAMES
    if len(labels) >= _CHOICES and share(_FULL_NAME, "" if are_rare else rf"(?<![a-z])(?:{_PERSON})$") > 0.5:
        return NAMES
    return NOTES if share(_PHRASE, _NOTE_HEADING) or (are_rare and share(_SENTENCE) > 0.5) else None
