"""What every command shares: the language, help in that language, and one plain message for any failure."""

import codecs
import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar, copy_context
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bayesxl import __version__
from bayesxl.errors import BayesError
from bayesxl.files.decoding import chosen_locale, named_encoding
from bayesxl.files.failures import explain
from bayesxl.files.writing import direct, write_bytes
from bayesxl.text import LANGS, Lang, Text, system_language, verbatim

if TYPE_CHECKING:
    from bayesxl.sheets.blocks import Book

_Item = TypeVar("_Item")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_language: ContextVar[Lang] = ContextVar("language", default="en")
_HEADINGS = {"Options": Text("Options"), "Commands": Text("Commands")}


def language() -> Lang:
    """--lang if it was given, else the system's language."""
    return _language.get()


def say(message: str | Text, /, *, err: bool = False, **values: object) -> None:
    """Prints a Text, or what Text takes."""
    click.echo((message if isinstance(message, Text) else Text(message, **values))[language()], err=err)


def progress(items: Sequence[_Item]) -> Iterator[_Item]:
    """The items, while a terminal shows how many are done."""
    with click.progressbar(items, file=sys.stderr, hidden=not (items and sys.stderr.isatty()), show_pos=True) as bar:
        yield from bar


def write_book(path: Path, book: "Book") -> None:
    """For a workbook that may be large: a terminal shows how far it has come."""
    from bayesxl.sheets.render import STAGES, render

    with click.progressbar(length=STAGES, file=sys.stderr, hidden=not sys.stderr.isatty(), show_eta=False) as bar:
        write_bytes(path, render(book, lambda: bar.update(1)))


class _Path(click.Path):
    def convert(self, value: str | PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Path:
        return direct(Path(value))


PATH = _Path()


class _Notices(logging.Handler):
    """Says each once, though a file may be read twice."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(record.msg, Text) and str(record.msg) not in self.said:
            self.said.add(str(record.msg))
            say(record.msg, err=True)


def _name_encoding(_: click.Context, __: click.Parameter, name: str | None) -> None:
    try:
        known = codecs.lookup(io.TextIOWrapper(io.BytesIO(), name).encoding).name if name else None  # not "zip"
    except LookupError:
        raise BayesError(
            '--encoding: there is no encoding "{name}". Try one such as cp932, cp1250 or gbk.', name=name
        ) from None
    named_encoding.set("cp932" if known == "shift_jis" else known)  # what people call Shift_JIS has 髙 and ㈱ too


class _Formatter(click.HelpFormatter):
    def write_heading(self, heading: str) -> None:
        super().write_heading(_HEADINGS[heading][language()])

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        super().write_usage(prog, args, Text("Usage: ")[language()])


class _Context(click.Context):
    formatter_class = _Formatter


class _Option(click.Option):
    def __init__(self, *args: Any, text: Text, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.text = text

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        record = super().get_help_record(ctx)
        required = Text(" Required.")[language()] if self.required else ""
        return record and (record[0], self.text[language()] + required)


def option(*names: str, help: Text, **settings: Any) -> Decorator:
    return click.option(*names, cls=_Option, text=help, **settings)


force_option = option("--force", is_flag=True, help=Text("Replace the output file if it exists."))
encoding_option = option(
    "--encoding",
    metavar="NAME",
    expose_value=False,
    callback=_name_encoding,
    help=Text("The encoding of text files that are not Unicode, such as cp1250."),
)
_lang_option = option(
    "--lang", type=click.Choice(LANGS), expose_value=False, help=Text("Language of workbooks, help and messages.")
)
_help_option = click.help_option("-h", "--help", cls=_Option, text=Text("Show this help."))


class Command(click.Command):
    """The first line of its help is its summary."""

    context_class = _Context

    def __init__(self, *args: Any, help: Text, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.add_help_option = False
        self.text = help
        _help_option(_lang_option(self))

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.help = self.text[language()]
        super().format_help_text(ctx, formatter)

    def get_short_help_str(self, limit: int = 45) -> str:
        return self.text[language()].splitlines()[0]


class Group(Command, click.Group):
    command_class = Command
    group_class = type


app = Group("bayesxl", help=Text("Bayesian reasoning in Excel: workbooks in which every number is a live formula."))
click.version_option(__version__, message="bayesxl %(version)s", cls=_Option, text=Text("Show the version."))(app)


def chosen_language(arguments: Sequence[str]) -> Lang | None:
    words = [
        part
        for argument in arguments
        for part in (argument.split("=") if argument.startswith("--lang=") else [argument])
    ]
    given = {value for name, value in pairwise(words) if name == "--lang"}
    return next((lang for lang in LANGS if lang in given), None)


def _slip(error: click.UsageError) -> Text:
    """click's own sentence says more, but only in English."""
    if language() == "en":
        return verbatim(error.format_message())
    if isinstance(error, click.NoSuchOption):
        return Text("There is no option {name}.", name=error.option_name)
    if isinstance(error, click.BadOptionUsage):
        return Text("{name} is not given rightly.", name=error.option_name)
    if not (isinstance(error, click.BadParameter) and error.param):
        return Text("The command or an argument is wrong.")
    name = error.param.opts[0] if isinstance(error.param, click.Option) else error.param.human_readable_name
    if isinstance(error, click.MissingParameter):
        return Text("{name} is missing from the command.", name=name)
    if isinstance(error.param.type, click.Choice):
        return Text("{name} must be one of {choices}.", name=name, choices=", ".join(error.param.type.choices))
    return Text("The value of {name} is wrong.", name=name)


def run(arguments: Sequence[str] | None) -> int:
    """One command's settings and notices end with it."""
    logger, notices = logging.getLogger("bayesxl"), _Notices()
    logger.addHandler(notices)
    try:
        return copy_context().run(_run, list(sys.argv[1:] if arguments is None else arguments))
    finally:
        logger.removeHandler(notices)


def _run(arguments: list[str]) -> int:
    chosen = chosen_language(arguments)
    chosen_locale.set(chosen)
    _language.set(chosen or system_language())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe may not take Japanese
    try:
        return app.main(arguments or ["--help"], "bayesxl", standalone_mode=False, obj=chosen) or 0
    except BayesError as error:
        problem, status = error.text, 1
    except OSError as error:
        problem, status = explain(error, error.filename or "bayesxl").text, 1
    except MemoryError:
        problem, status = Text("Out of memory. No file was left half-written."), 1
    except click.UsageError as error:
        see = f"{error.ctx.command_path if error.ctx else 'bayesxl'} --help"
        problem, status = _slip(error) + Text("See `{command}`.", command=see), 2
    except click.Abort:
        problem, status = Text("Interrupted. No file was left half-written."), 130
    say("Error: {problem}", problem=problem, err=True)
    return status
