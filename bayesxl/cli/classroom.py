"""assign, grade and quiz."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayesxl.cli.shell import PATH, app, encoding_option, force_option, language, option, progress, say
from bayesxl.errors import BayesError
from bayesxl.files.writing import check_output, write_bytes
from bayesxl.text import Lang, Text

if TYPE_CHECKING:
    from bayesxl.classroom.gradebook import Gradebook
    from bayesxl.classroom.marks import Marks
    from bayesxl.classroom.topics import Topic

MOST_VARIANTS = 2_000
_MOST_LISTED = 20

_lessons = click.argument("lessons", nargs=-1, required=True, metavar="(NAME | FILE.toml)...")
_seed = option(
    "--seed",
    help=Text("Any word or number; the same one gives the same problems. Without it, nobody can predict them."),
)


def _warm_up() -> None:
    from bayesxl.course.guarded import warm_up

    warm_up()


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
    _warm_up()
    from bayesxl.classroom import assigning
    from bayesxl.tables.remarks import row_list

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
            names=row_list(issued.corrections),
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


@app.command(
    help=Text(
        "Mark the worksheets that came back.\n\nReads every file in FOLDER and the folders inside it, whatever its name."
    )
)
@click.argument("folder", type=PATH)
@option("--key", type=PATH, required=True, help=Text("The key.json that assign wrote."))
@option("--out", type=PATH, required=True, help=Text("The .xlsx or .csv file to write."))
@option(
    "--feedback",
    type=PATH,
    metavar="DIR|FILE.zip",
    help=Text("Write each student's marks and worked solution here, in folders like those of FOLDER."),
)
@option(
    "--gradebook",
    type=PATH,
    metavar="EXPORT",
    help=Text("A file of grades from your LMS. --out is then a copy of it, with the scores filled in."),
)
@option("--column", metavar="NAME", help=Text("The gradebook's column for the scores, if it has several."))
@option(
    "--out-of",
    type=click.FloatRange(0.01, 1e6),
    metavar="POINTS",
    help=Text("Scale the gradebook's scores to this maximum, where it states none."),
)
@encoding_option
@force_option
@click.pass_obj
def grade(
    lang: Lang | None,
    folder: Path,
    key: Path,
    out: Path,
    feedback: Path | None,
    gradebook: Path | None,
    column: str | None,
    out_of: float | None,
    force: bool,
) -> None:
    _warm_up()
    from bayesxl.classroom import handing_back, marking, reports
    from bayesxl.classroom.key import read_key

    book, suffixes = None, [".xlsx", ".csv"]
    if gradebook:
        from bayesxl.classroom.gradebook import read_gradebook
        from bayesxl.tables.amending import suffixes_for

        book = read_gradebook(gradebook, column, out_of)
        suffixes = suffixes_for(book.people.table)
    elif column or out_of:
        raise BayesError("--column and --out-of go with --gradebook.")
    check_output(out, suffixes, force, [gradebook, key])
    issued = read_key(key)
    own = [path for path in (gradebook, feedback, out if out.suffix.lower() == ".csv" else None) if path]
    marks = marking.grade(folder, issued, lang or issued.lang, progress, own)
    handing_back.refuse_to_replace_work(out, marks)
    files = handing_back.feedback_files(marks, feedback, force) if feedback else {}
    if more := _list([f"{folder / path}: {cause}" for path, cause in marks.strays.items()]):
        say("{more} more files were not marked.", more=more, err=True)
    if book:
        _upload(out, book, marks)
    else:
        reports.write_marks(out, marks)
    say("Wrote {out}: {tally}.", out=out, tally=_tally(marks))
    if feedback:
        handing_back.write_feedback(feedback, files, marks, progress)
        say("Feedback in {feedback}: {count} written.", feedback=feedback, count=len(files))


def _list(lines: Sequence[str]) -> int:
    """Prints the first few, and returns how many are left."""
    for line in lines[:_MOST_LISTED]:
        click.echo(line, err=True)
    return len(lines[_MOST_LISTED:])


def _tally(marks: "Marks") -> str:
    from bayesxl.classroom.wording import Words

    statuses, words = Counter(status for mark in marks.marks for status in mark.troubles or ["ok"]), Words(language())
    return ", ".join(f"{words.status(status)} {times}" for status, times in statuses.most_common())


def _upload(out: Path, book: "Gradebook", marks: "Marks") -> None:
    """A gradebook has no room for notes, so they are printed."""
    from bayesxl.classroom.gradebook import write_gradebook
    from bayesxl.classroom.matching import Result

    results = [Result(mark.student.id, mark.student.name, mark.settled_score, mark.file) for mark in marks.marks]
    count, most = write_gradebook(out, book, results, marks.key.max_score), book.maximum or marks.key.max_score
    troubled = [mark for mark in marks.marks if mark.troubles.keys() - {"missing", "blank"}]
    notes = [f"{mark.student.id} {mark.student.name}: {' '.join(mark.troubles.values())}" for mark in troubled]
    if more := _list(notes):
        say("{more} more students have notes. To read them all, run this without --gradebook.", more=more, err=True)
    say('Scores in "{heading}": {count} written, out of {most:g}.', heading=book.heading, count=count, most=most)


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
    _warm_up()
    from bayesxl.classroom.quiz import quiz
    from bayesxl.classroom.topics import load_topics

    check_output(out, [".xml"], force)
    topics = load_topics(lessons, lang, language())
    write_bytes(out, quiz(topics, variants, seed, progress))
    count = variants * len(topics)
    say("Wrote {out}. Questions: {count}.", out=out, count=count)
    _warn(topics)
