"""grade."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bayesxl.cli.shell import PATH, app, encoding_option, force_option, language, option, progress, say
from bayesxl.errors import BayesError
from bayesxl.files.writing import check_output
from bayesxl.text import Lang, Text

if TYPE_CHECKING:
    from bayesxl.classroom.gradebook import Gradebook
    from bayesxl.classroom.marks import Marks

_MOST_LISTED = 20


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
    from bayesxl.course.guarded import warm_up

    warm_up()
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
    from bayesxl.classroom.matching import Score
    from bayesxl.classroom.upload import write_upload

    scores = [Score(mark.student.id, mark.student.name, mark.settled_score, mark.file) for mark in marks.marks]
    count, most = write_upload(out, book, scores, marks.key.max_score), book.maximum or marks.key.max_score
    troubled = [mark for mark in marks.marks if mark.troubles.keys() - {"missing", "blank"}]
    notes = [f"{mark.student.id} {mark.student.name}: {' '.join(mark.troubles.values())}" for mark in troubled]
    if more := _list(notes):
        say("{more} more students have notes. To read them all, run this without --gradebook.", more=more, err=True)
    say('Scores in "{heading}": {count} written, out of {most:g}.', heading=book.heading, count=count, most=most)
