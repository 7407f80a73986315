"""assign and quiz."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayesxl.cli.shell import PATH, app, encoding_option, force_option, language, option, progress, say
from bayesxl.files.writing import check_output, write_bytes
from bayesxl.text import Lang, Text, listing

if TYPE_CHECKING:
    from bayesxl.classroom.topics import Topic

MOST_VARIANTS = 2_000

_lessons = click.argument("lessons", nargs=-1, required=True, metavar="(NAME | FILE.toml)...")
_seed = option(
    "--seed",
    help=Text("Any word or number; the same one gives the same problems. Without it, nobody can predict them."),
)


@app.command(
    help=Text(
        "Write a different worksheet for each student.\n\n"
        "Writes OUT/students/<id>.xlsx, and the answers in OUT/teacher. "
        "Run it again with a longer roster to add newcomers; nobody else's worksheet changes."
    )
)
@_lessons
@option(
    "--roster", type=PATH, required=True, help=Text("CSV or Excel file with a column of student ids, and one of names.")
)
@option("--out", type=PATH, required=True, help=Text("Folder for this assignment."))
@option("--id", "id_column", metavar="COLUMN", help=Text("The roster's column of ids, if it is not found by itself."))
@option(
    "--name",
    "name_columns",
    metavar="COLUMN",
    multiple=True,
    help=Text("The roster's column of names. Give it twice for a name in two columns."),
)
@option("--rename", is_flag=True, help=Text("Take the roster's names as corrections, however much they have changed."))
@option("--practice", is_flag=True, help=Text("Make worksheets that check each answer at once."))
@_seed
@encoding_option
@click.pass_obj
def assign(
    lang: Lang | None,
    lessons: Sequence[str],
    roster: Path,
    out: Path,
    id_column: str | None,
    name_columns: Sequence[str],
    rename: bool,
    practice: bool,
    seed: str | None,
) -> None:
    from bayesxl.course.guarded import warm_up

    warm_up()
    from bayesxl.classroom import assigning

    issued = assigning.assign(
        lessons,
        roster,
        out,
        practice=practice,
        seed=seed,
        lang=lang,
        usual_lang=language(),
        id_column=id_column,
        name_columns=name_columns,
        rename=rename,
        progress=progress,
    )
    if issued.corrections:
        say(
            "Names corrected in the key: {names}. To correct a worksheet too, delete it and run this again.",
            names=listing(issued.corrections),
        )
    columns = "; ".join(issued.columns)
    say("Columns read from the roster: {columns}", columns=columns)
    students, teacher, everyone = out / "students", out / "teacher", len(issued.key.students)
    say(
        "Worksheets in {students}: {written} written, {everyone} in the class. Keep {teacher} to yourself: it holds the answers.",
        students=students,
        written=issued.written,
        everyone=everyone,
        teacher=teacher,
    )
    _warn(issued.topics)


def _warn(topics: Sequence["Topic"]) -> None:
    for topic in topics:
        name = topic.problem.name
        if typed := ", ".join(f"{numeral} → {cell}" for numeral, cell in topic.typed_numbers()):
            say(
                "{name}: each student gets other numbers, but these in the story stay as typed: {typed}. Remove them, or use a name in braces.",
                name=name,
                typed=typed,
                err=True,
            )
        if topic.kept:
            say(
                "{name}: your own numbers stay as typed: {kept}. To vary one, give it a range of your own under [draw].",
                name=name,
                kept=", ".join(topic.kept),
                err=True,
            )
        if not topic.problem.is_drawn:
            say("{name}: every student gets the same numbers, since none of them has a draw.", name=name, err=True)
        elif repeats := topic.dealer.repeats:
            say(
                "{name}: there were too few different problems, so {repeats} repeat another.",
                name=name,
                repeats=repeats,
                err=True,
            )


@app.command(help=Text("Write the exercises as a Moodle question bank.\n\nImport the file in Moodle XML format."))
@_lessons
@option(
    "--variants",
    type=click.IntRange(1, MOST_VARIANTS),
    default=20,
    metavar="N",
    help=Text("Sets of numbers for each lesson (20)."),
)
@option("--out", type=PATH, required=True, help=Text("The .xml file to write."))
@_seed
@encoding_option
@force_option
@click.pass_obj
def quiz(lang: Lang | None, lessons: Sequence[str], variants: int, out: Path, seed: str | None, force: bool) -> None:
    from bayesxl.course.guarded import warm_up

    warm_up()
    from bayesxl.classroom.quiz import quiz
    from bayesxl.classroom.topics import load_topics

    check_output(out, [".xml"], force)
    topics = load_topics(lessons, lang, language())
    write_bytes(out, quiz(topics, variants, seed, progress))
    count = variants * len(topics)
    say("Wrote {out}. Questions: {count}.", out=out, count=count)
    _warn(topics)
