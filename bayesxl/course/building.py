"""Builds workbooks into a folder, without replacing one that somebody has edited."""

import hashlib
import multiprocessing
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bayesxl.course import bank
from bayesxl.course.lessons import lesson_names, sources
from bayesxl.errors import BayesError, FileError
from bayesxl.files.archive import parts_of
from bayesxl.files.failures import blaming
from bayesxl.files.package import unpack
from bayesxl.files.writing import write_bytes
from bayesxl.memory import collect_seldom
from bayesxl.sheets.stamp import is_untouched, same_content
from bayesxl.text import LANGS, Lang, load_words

if TYPE_CHECKING:  # what makes workbooks is imported late, so that workers need not wait for this process to load it
    from bayesxl.course.calls import Edition
    from bayesxl.course.problems.record import Problem
    from bayesxl.course.record import Case

REFERENCE = "functions"
MOST_WORKERS = 4


def generate(
    lessons: Sequence[str],
    folder: Path,
    lang: Lang | None,
    edition: "Edition",
    progress: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> dict[Path, bytes]:
    """The files for these lessons, problems or files; with none, for the whole course. A problem has one edition."""
    if lessons:
        return _chosen(lessons, folder, lang, edition)
    langs = [lang] if lang else LANGS
    files: dict[Path, bytes] = {}
    names = [REFERENCE, *lesson_names(), *bank.NAMES] if edition == "plain" else lesson_names()  # the slowest first
    built = _on_each_core(partial(_shipped, langs=langs, edition=edition), names)
    for name, books in zip(progress(names), built, strict=True):
        files |= {_path(folder, name, one, edition): book for one, book in zip(langs, books, strict=True)}
    return files | ({folder / "README.md": _signed(_index(langs))} if edition == "plain" else {})


def _chosen(lessons: Sequence[str], folder: Path, lang: Lang | None, edition: "Edition") -> dict[Path, bytes]:
    from bayesxl.course.loading import load

    cases = [case for which in dict.fromkeys(lessons) for case in load(which, lang)]
    paths = [_path(folder, case.name, case.lang, edition) for case in cases]
    for path, times in Counter(str(path).lower() for path in paths).items():
        if times > 1:
            raise BayesError("two lessons would both be written here. Rename one.").at(path)
    return {path: _workbook(case, edition) for path, case in zip(paths, cases, strict=True)}


def _on_each_core(build: Callable[[str], list[bytes]], names: Sequence[str]) -> Iterator[list[bytes]]:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if cores == 1:
        yield from map(build, names)
        return
    # A forked worker would share this process's pipe to the calculator.
    with ProcessPoolExecutor(min(cores, MOST_WORKERS), multiprocessing.get_context("spawn"), _start_worker) as pool:
        yield from pool.map(build, names)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the command to report, and not for each worker
    collect_seldom()


def _shipped(name: str, langs: Sequence[Lang], edition: "Edition") -> list[bytes]:
    """One worker makes every language, so that the others need not import what only this one uses."""
    from bayesxl.course.loading import load
    from bayesxl.functions.reference import reference_book
    from bayesxl.sheets.render import render

    if name == REFERENCE:
        return [render(reference_book(lang)) for lang in langs]
    return [_workbook(load(name, lang)[0], edition) for lang in langs]


def _workbook(case: "Case | Problem", edition: "Edition") -> bytes:
    from bayesxl.course.calls import lesson_book
    from bayesxl.course.problems.workbook import worked_book
    from bayesxl.course.record import Case
    from bayesxl.sheets.render import render

    return render(lesson_book(case, edition) if isinstance(case, Case) else worked_book(case))


def _path(folder: Path, name: str, lang: Lang, edition: "Edition") -> Path:
    return folder / lang / (f"{name}.xlsx" if edition == "plain" else f"{name}-{edition}.xlsx")


def stale(files: dict[Path, bytes]) -> list[Path]:
    return [path for path, data in files.items() if not _is_current(path, data)]


def write(files: dict[Path, bytes], force: bool) -> list[Path]:
    """Writes what has changed. If that would lose an edit, writes nothing."""
    changed = stale(files)
    if edited := [str(path) for path in changed if not force and path.exists() and not _is_as_generated(path)]:
        raise FileError(
            "edited since it was generated, so nothing was written. Move or rename it, or add --force to replace it."
        ).at(", ".join(edited))
    for path in changed:
        write_bytes(path, files[path])
    return changed


def _is_current(path: Path, data: bytes) -> bool:
    if not path.exists():
        return False
    return _text(path) == data if path.suffix == ".md" else same_content(parts_of(path), unpack(data))


def _is_as_generated(path: Path) -> bool:
    if path.suffix == ".md":
        return _text(path) == _signed(_text(path).partition(b"\n")[2])
    return is_untouched(parts_of(path))


def _text(path: Path) -> bytes:
    with blaming(path):
        return path.read_bytes().replace(b"\r\n", b"\n")


def _signed(text: bytes) -> bytes:
    return f"<!-- Written by `bayesxl build`: {hashlib.sha256(text).hexdigest()[:16]} -->\n".encode() + text


def _index(langs: Sequence[Lang]) -> bytes:
    lines = []
    for lang in langs:
        words = load_words("bayesxl.course", "words", lang)
        lines += [
            f"# {words['index_title']}",
            "",
            words["index_text"],
            "",
            words["index_header"],
            "| --- | --- | --- |",
        ]
        for number, (name, source) in enumerate(sources().items(), 1):
            link = f"[{source['title'][lang]}]({lang}/{name}.xlsx) (`{name}`)"
            lines.append(f"| {number} | {link} | {source['course']['teaches'][lang]} |")
        lines += ["", words["index_functions"], "", f"## {words['index_bank']}", ""]
        lines += [f"- [{bank.source_of(name)['title'][lang]}]({lang}/{name}.xlsx) (`{name}`)" for name in bank.NAMES]
        lines.append("")
    return "\n".join(lines).encode()
