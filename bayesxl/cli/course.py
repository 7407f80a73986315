"""build, list and new."""

from pathlib import Path
from typing import Literal

import click

from bayesxl.cli.shell import PATH, app, encoding_option, force_option, language, option, progress, say
from bayesxl.errors import FileError
from bayesxl.text import Lang, Text


@app.command(
    help=Text(
        "Write the teaching workbooks.\n\nName lessons, problems or your own .toml files; with none, it writes the whole course."
    )
)
@click.argument("lessons", nargs=-1, metavar="[NAME | FILE.toml]...")
@option("--out", type=PATH, default="workbooks", help=Text("Folder to write into (workbooks)."))
@option(
    "--edition",
    type=click.Choice(["plain", "lambda", "addin"]),
    default="plain",
    help=Text("How the BAYES_ calls appear: as text, as LAMBDAs, or through the add-in."),
)
@option("--check", is_flag=True, help=Text("Write nothing; fail if a workbook is out of date."))
@option("--force", is_flag=True, help=Text("Replace workbooks even if they were edited."))
@encoding_option
@click.pass_obj
def build(
    lang: Lang | None,
    lessons: tuple[str, ...],
    out: Path,
    edition: Literal["plain", "lambda", "addin"],
    check: bool,
    force: bool,
) -> None:
    from bayesxl.course import building, saving

    files = building.generate(lessons, out, lang, edition, progress)
    if check and (stale := saving.stale(files)):
        raise FileError("missing or out of date. Run `bayesxl build` without --check.").at(", ".join(map(str, stale)))
    written = [] if check else saving.write(files, force)
    for path in written:
        click.echo(path)
    same = len(files) - len(written)
    say("{written} written, {same} up to date.", written=len(written), same=same)


@app.command("list", help=Text("List the lessons in teaching order, then the bank of problems."))
def list_lessons() -> None:
    from bayesxl.course import bank
    from bayesxl.course.lessons import sources

    for name, source in sources().items():
        click.echo(f"{name:15}{source['course']['teaches'][language()]}")
    for name in bank.NAMES:
        click.echo(f"{name:15}{bank.source_of(name)['title'][language()]}")


@app.command(
    help=Text(
        "Start your own problem, or your own version of a lesson.\n\n"
        "Writes one that `bayesxl list` shows to a file that you edit. With --lang the file is in that language alone."
    )
)
@click.argument("lesson", metavar="NAME")
@option("--out", type=PATH, required=True, help=Text("The .toml file to write."))
@force_option
@click.pass_obj
def new(lang: Lang | None, lesson: str, out: Path, force: bool) -> None:
    from bayesxl.course.starter import starter_file
    from bayesxl.files.writing import check_output, write_bytes

    check_output(out, [".toml"], force)
    write_bytes(out, starter_file(lesson, language(), only=bool(lang)).encode())
    say("Wrote {out}. Edit it, then run: bayesxl build {out}", out=out)
