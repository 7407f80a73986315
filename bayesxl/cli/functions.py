"""`bayesxl functions`."""

from pathlib import Path

from bayesxl.cli.shell import PATH, app, force_option, language, option, say
from bayesxl.errors import FileError
from bayesxl.files.writing import check_output, write_bytes
from bayesxl.text import Text


@app.command(
    help=Text(
        "Write a workbook that carries the BAYES_ functions.\n\nThey are named LAMBDAs, so Excel 365 and 2024 need nothing installed."
    )
)
@option("--out", type=PATH, required=True, help=Text("The workbook to write."))
@option(
    "--into",
    type=PATH,
    help=Text("Add the functions to a copy of this .xlsx or .xlsm instead, or upgrade those that it has."),
)
@force_option
def functions(out: Path, into: Path | None, force: bool) -> None:
    from bayesxl.functions.into import SUFFIXES

    suffix = into.suffix.lower() if into else ".xlsx"
    if suffix not in SUFFIXES:
        raise FileError("only .xlsx and .xlsm workbooks can take the functions. Save it as one of those in Excel.").at(
            into
        )
    check_output(out, [suffix], force, [into])
    if into:
        _add_to_copy(into, out)
    else:
        from bayesxl.functions.reference import reference_book
        from bayesxl.sheets.render import render

        write_bytes(out, render(reference_book(language())))
        say("Wrote {out}.", out=out)


def _add_to_copy(source: Path, out: Path) -> None:
    from bayesxl.functions.into import add_lambdas

    patched = add_lambdas(source, language())
    write_bytes(out, patched.data)
    added, upgraded = len(patched.added), len(patched.upgraded)
    say("Wrote {out} (functions added: {added}, upgraded: {upgraded})", out=out, added=added, upgraded=upgraded)
    if clashes := ", ".join(patched.clashes):
        say(
            "Not added: {clashes}. The workbook has its own name, table or macro so called, which is unchanged. "
            "To get bayesxl's function too, rename yours and run this again.",
            clashes=clashes,
            err=True,
        )
