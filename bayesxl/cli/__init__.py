"""The `bayesxl` command. Each module adds its verbs, and imports the heavy parts only when one runs."""

from collections.abc import Sequence

from bayesxl.cli import addin, classifier, classroom, course, functions, learning, marking, networks, shell
from bayesxl.memory import collect_seldom, share_one_allocator

__all__ = ["addin", "classifier", "classroom", "course", "functions", "learning", "main", "marking", "networks"]


def main(arguments: Sequence[str] | None = None) -> None:
    collect_seldom()
    share_one_allocator()
    raise SystemExit(shell.run(arguments))
