"""The state diagram, and the points from which it is drawn. The names and words are the weather lesson's."""

from cmath import rect
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import pi

import numpy as np

from bayesxl.sheets.blocks import Axis, Block, Calc, Chart, Fixed, Live, Prose, Series, Table

# The diagram is drawn in units of about a pixel, from its centre.
NODE_RADIUS, LOOP_RADIUS, MARGIN = 42, 22, 100


def centres(count: int) -> list[complex]:
    """Round an ellipse, clockwise from the top or the top left."""
    around = [rect(1, pi / 2 + pi / count * (1 - count % 2 - 2 * k)) for k in range(count)]
    lift = (max(z.imag for z in around) + min(z.imag for z in around)) / 2
    return [complex(z.real * (110 + 26 * count), (z.imag - lift) * (75 + 25 * count)) for z in around]


def arrow(source: complex, target: complex) -> tuple[list[complex], complex]:
    """The points of a curved arrow, head included, and the place for its number."""
    if source == target:
        outward = source / abs(source)
        middle = source + outward * (NODE_RADIUS + LOOP_RADIUS / 2)
        path = [middle + outward * rect(LOOP_RADIUS, turn) for turn in np.linspace(2.25, -2.25, 13)]
        caption = middle + outward * (LOOP_RADIUS + 12 + 10 * abs(outward.real))
    else:
        way = (target - source) / abs(target - source)
        start, end = source + way * rect(NODE_RADIUS, 0.25), target - way * rect(NODE_RADIUS, -0.25)
        path = [start + (end - start) * (t + 0.3j * t * (1 - t)) for t in np.linspace(0, 1, 13)]
        caption = path[4] + 1j * way * (11 + 9 * abs(way.imag))
    tip, back = path[-1], (path[-2] - path[-1]) / abs(path[-2] - path[-1])
    return [*path, tip + back * rect(11, 0.45), tip, tip + back * rect(11, -0.45)], caption


def diagram(count: int, width: int) -> Chart:
    """A scatter chart, so that its numbers follow the inputs."""
    moves = range(count * count)
    series = [
        *(Series(f"arrow_y({k}, :)", f"arrow_x({k}, :)", label=" ", style="thin", colour=7) for k in moves),
        *(
            Series(f"captions({k}, 1)", f"captions({k}, 0)", label=Live(f"{{caption_text({k})}}"), style="caption")
            for k in moves
        ),
        *(
            Series(f"nodes({k}, 1)", f"nodes({k}, 0)", label=Live(f"{{states({k})}}"), style="node", colour=0)
            for k in range(count)
        ),
    ]
    height = round(max(z.imag for z in centres(count))) + MARGIN
    across, up = (Axis(low=-half, high=half, visible=False) for half in (round(3.3 * width), height))
    return Chart(
        "diagram", "scatter", [replace(one, in_legend=False) for one in series], x=across, y=up, rows=3 + height // 13
    )


def diagram_points(states: Sequence[str]) -> list[Block]:
    count, nodes = len(states), centres(len(states))
    moves = list(product(range(count), repeat=2))
    paths, captions = zip(*(arrow(nodes[a], nodes[b]) for a, b in moves), strict=True)

    def chance(i: int) -> str:
        return "[one_step({}, {})]".format(*moves[i])

    def coordinate(name: str, part: str) -> Calc:
        """An arrow of probability 0 shrinks to a point, out of sight under its node."""

        def formula(i: int, j: int) -> str:
            return f"IF({chance(i)} > 0, {getattr(paths[i][j], part):.1f}, {getattr(nodes[moves[i][0]], part):.1f})"

        return Calc(name, formula, headers=len(paths[0]), format="0", look="muted")

    names = [Live(f"{{states({a})}} → {{states({b})}}") for a, b in moves]
    places = [
        Fixed("captions", [(round(z.real), round(z.imag)) for z in captions], headers=2),
        Calc("caption_text", lambda i, _: f'IF({chance(i)} > 0, ROUND(100 * {chance(i)}, 1) & "%", " ")'),
    ]
    return [
        Prose("diagram_heading", "heading"),
        Prose("working_text"),
        Table("node_rows", states, [Fixed("nodes", [(round(z.real), round(z.imag)) for z in nodes], headers=2)]),
        Table("x_rows", names, [coordinate("arrow_x", "real"), *places]),
        Table("y_rows", names, [coordinate("arrow_y", "imag")]),
    ]
