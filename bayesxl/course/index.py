"""The README that lists the course."""

from collections.abc import Iterator, Sequence

from bayesxl.course import bank
from bayesxl.course.lessons import sources
from bayesxl.text import Lang, load_words


def index_page(langs: Sequence[Lang]) -> bytes:
    return "\n".join(f"{paragraph}\n" for lang in langs for paragraph in _paragraphs(lang)).encode()


def _paragraphs(lang: Lang) -> Iterator[str]:
    def link(name: str, title: str) -> str:
        return f"[{title}]({lang}/{name}.xlsx) (`{name}`)"

    words = load_words("bayesxl.course", "words", lang)
    rows = [
        f"| {number} | {link(name, source['title'][lang])} | {source['course']['teaches'][lang]} |"
        for number, (name, source) in enumerate(sources().items(), 1)
    ]
    yield f"# {words['index_title']}"
    yield words["index_text"]
    yield "\n".join([words["index_header"], "| --- | --- | --- |", *rows])
    yield words["index_functions"]
    yield f"## {words['index_bank']}"
    yield "\n".join(f"- {link(name, bank.source_of(name)['title'][lang])}" for name in bank.NAMES)
