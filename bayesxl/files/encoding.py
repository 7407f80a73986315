"""Bytes into text. chardet chooses among the encodings that this user's files may have."""

import codecs
import locale
import re
from collections.abc import Generator
from pathlib import Path

from bayesxl.errors import FileError
from bayesxl.files.options import DEFAULT_OPTIONS, ReadOptions
from bayesxl.files.os_errors import explain_os_errors
from bayesxl.files.sizes import MEGABYTE, check_size
from bayesxl.notices import notify
from bayesxl.text import Text, system_locale

# What Excel saves text in, by the computer's language.
CODE_PAGES = {
    "cp874": ("th",),
    "cp932": ("ja",),
    "cp949": ("ko",),
    "cp950": ("zh_TW", "zh_HK"),
    "gbk": ("zh_CN", "zh_SG", "cp936"),
    "cp1250": ("bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq"),
    "cp1251": ("be", "bg", "kk", "mk", "ru", "sr", "uk"),
    "cp1252": ("en",),
    "cp1253": ("el",),
    "cp1254": ("az", "tr"),
    "cp1255": ("he",),
    "cp1256": ("ar", "fa", "ur"),
    "cp1257": ("et", "lt", "lv"),
    "cp1258": ("vi",),
}
BLOCK_BYTES = 2 * MEGABYTE  # each block of a table has a fixed cost for every column
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CELL = re.compile(rb"[^\0-\x1f,;]+[\t\n\r,;]?")
# In a longer sample chardet expects many kanji, and rules out cp932 for names in kana.
_FIRST_LETTERS = re.compile(rb"(?:[\0-\x7f]*[\x80-\xff]){1,8}[\0-\x7f]*")


def read_text(path: Path, most_bytes: int, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    check_size(path, most_bytes)
    return b"".join(utf8_blocks(path, options)).decode()


def text_and_encoding(path: Path, options: ReadOptions) -> tuple[str, str]:
    """The text and its encoding, for a file that is to be written back. A byte order mark stays in the text."""
    with explain_os_errors(path):
        data = path.read_bytes()
    marked = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}.get(data[:2])
    plain = data.isascii() and b"\0" not in data
    encoding = marked or ("utf_8" if plain else _encoding(data, options, path).removesuffix("-sig"))
    return data.decode(encoding), encoding


def utf8_blocks(path: Path, options: ReadOptions) -> Generator[bytes, None, None]:
    """The file as UTF-8, a block at a time. Its encoding does not matter until a block is more than ASCII."""
    encoding = None
    with explain_os_errors(path), path.open("rb") as file:
        try:
            while block := file.read(BLOCK_BYTES) + file.readline(MEGABYTE):
                if not encoding and (options.encoding or b"\0" in block or not block.isascii()):
                    encoding = _encoding(block, options, path)
                    decoder = codecs.getincrementaldecoder(encoding)()
                yield decoder.decode(block, final=not file.peek(1)).encode() if encoding else block
        except UnicodeError:
            raise FileError(
                "this is not {encoding} text throughout. Name its encoding with --encoding, or save it as UTF-8.",
                encoding=(encoding or "").replace("utf-8-sig", "UTF-8"),
            ).at(path) from None


def _encoding(block: bytes, options: ReadOptions, path: Path) -> str:
    """Detects the block's encoding. --encoding is used only for a file that is not Unicode."""
    import chardet

    own = own_code_page(options.lang)
    # Japanese is tried on any computer. Western cannot be, as chardet would take half-width katakana for it.
    candidates = [*_UNICODE, own, "cp932"]
    sample, length = _sample(block)
    found = chardet.detect(
        sample,
        max_bytes=length,
        include_encodings=candidates,
        no_match_encoding=own,
        empty_input_encoding=own,
        compat_names=False,
    )["encoding"]
    if found in _UNICODE:
        return "utf-8-sig" if found == "utf-8" else found
    if options.encoding:
        return options.encoding
    encoding = found if found == "cp932" else own  # chardet has other names for some code pages
    notify(Text("read as {encoding}. If letters look wrong, name another with --encoding.", encoding=encoding), path)
    return encoding


def _sample(block: bytes) -> tuple[bytes, int]:
    """The distinct non-ASCII cells, which chardet would overlook among digits, and how many bytes to look at."""
    if block.count(b"\0") > block.count(b"\n") / 2:  # UTF-16 has a zero in every line end, and cannot be cut up
        return block, len(block)
    cells = b"".join(cell for cell in dict.fromkeys(_CELL.findall(block)) if not cell.isascii())
    start = _FIRST_LETTERS.match(cells)
    return cells, start.end() if start else 1


def own_code_page(chosen: str | None) -> str:
    """The code page of --lang, or else of the computer."""
    pages = {name: page for page, names in CODE_PAGES.items() for name in (page, *names)}
    system = system_locale()
    names = [chosen if chosen != "en" else None, locale.getencoding(), system, system[:2]]
    return next((pages[name] for name in names if name in pages), "cp1252")
