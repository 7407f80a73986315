"""Logistic growth, du/dt = rate × u × (1 − u / capacity), and its least-squares fit."""

import math
from dataclasses import dataclass
from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from bayesxl.errors import BayesError, NoAnswer
from bayesxl.kinds import NON_NEGATIVE, NUMBER, POSITIVE, Elementwise, Floats, broadcast

MAX_HEADROOM = 1e6  # a capacity this many times the largest size counts as none
MAX_STEP_GAIN = 3  # rate × time step; past it, Euler's steps go below 0
_MAX_STEPS = 100
_SAMPLE = 50
_STEEP = 10  # a slope at which the rise may fall between two points, either of which it could pass through
_DAMPINGS = (0, *(10.0**power for power in range(-6, 13)))  # the least that leads downhill is taken

# The search scales times to ±1 and sizes to at most 1, and writes the curve 1 / (crowding + e^(level − slope × t)).
# Crowding is 1 / capacity, so it passes smoothly through 0 where the capacity would run off to infinity.
_Point = tuple[float, float, float]
_MIDDLES = np.linspace(-1.2, 1.2, 13)
_GRID = np.array(
    [(slope * middle, slope) for size in (0.7, 2, 4, 8, 24) for slope in (size, -size) for middle in _MIDDLES]
)


class _Descent(NamedTuple):
    squared_error: float
    settled: bool
    point: _Point


@dataclass(frozen=True)
class GrowthFit:
    capacity: float
    rate: float
    midpoint: float  # the time at which the size is half the capacity


def size_after(elapsed: ArrayLike, start: ArrayLike, rate: ArrayLike, capacity: ArrayLike) -> Elementwise:
    """capacity × start / (start + (capacity − start) × e^(−rate × elapsed)), on floats or arrays.

    >>> round(float(size_after(1, 0.5, 1, 1)), 6)
    0.731059
    """
    time, first, speed, ceiling = broadcast(
        elapsed=NUMBER.check("elapsed", elapsed),
        start=NON_NEGATIVE.check("start", start),
        rate=NUMBER.check("rate", rate),
        capacity=POSITIVE.check("capacity", capacity),
    )
    with np.errstate(all="ignore"):
        share = first / ceiling
        divisor = share + (1 - share) * np.exp(np.clip(-speed * time, -700, 700))
    if not (finite := divisor > 0).all():
        raise NoAnswer(
            "With start above capacity and rate × elapsed below 0, the curve has run off to infinity by then.",
            faulty=~finite,
        )
    return first / divisor


def stepped(time_step: float, steps: int, start: float, rate: float, capacity: float) -> Floats:
    """Euler's method: the start, then each size + time_step × rate × size × (1 − size / capacity).

    >>> stepped(0.5, 1, 0.5, 1, 1).tolist()
    [0.5, 0.625]
    """
    gain = float(POSITIVE.check("time_step", time_step) * POSITIVE.check("rate", rate))
    sizes, ceiling = [float(NON_NEGATIVE.check("start", start))], float(POSITIVE.check("capacity", capacity))
    if gain > MAX_STEP_GAIN or gain * (sizes[0] / ceiling - 1) > 1:
        raise NoAnswer("time_step is so long that the steps overshoot to sizes below 0. Make it smaller.")
    for _ in range(steps):
        sizes.append(sizes[-1] * (1 + gain * (1 - sizes[-1] / ceiling)))
    return np.array(sizes)


def fit(times: ArrayLike, sizes: ArrayLike) -> GrowthFit:
    """The curve capacity / (1 + e^(−rate × (t − midpoint))) with the least sum of squared errors.

    >>> round(fit([0, 1, 2, 3, 4], [10, 25, 50, 75, 90]).capacity, 6)
    100.0
    """
    when, size = NUMBER.check("times", times), NON_NEGATIVE.check("sizes", sizes)
    if when.ndim != 1 or when.shape != size.shape:
        raise BayesError(
            "times and sizes must be lists of the same length, not {times} and {sizes}.",
            times=when.size,
            sizes=size.size,
        )
    first, last = (float(when.min()), float(when.max())) if when.size else (0, 0)
    if not ((first < when) & (when < last)).any():
        raise NoAnswer("times needs at least 3 different values to fix the curve's 3 numbers.")
    centre, reach, largest = first / 2 + last / 2, last / 2 - first / 2, float(size.max())
    if largest == size.min():
        raise NoAnswer("sizes never changes, so there is no growth to fit.")
    with np.errstate(all="ignore"):
        clock, share = (when - centre) / reach, size / largest
        _, settled, (crowding, level, slope) = _search(clock, share)
    if crowding < 1 / MAX_HEADROOM:
        raise NoAnswer(
            "No finite capacity fits: an exponential curve fits sizes as well as any S shape, so no limit shows yet."
        )
    if not settled:
        raise NoAnswer(
            "The fit has not converged: sizes jumps, or has no trend, where the curve needs a gradual rise or fall."
        )
    return GrowthFit(largest / crowding, slope / reach, centre + reach * (level - math.log(crowding)) / slope)


def _search(clock: Floats, share: Floats) -> _Descent:
    """Descend from the best of a grid of curves; where that explains little or is steep, other valleys may be deeper."""
    few_times, few_shares = _thinned(clock, share)
    shapes = np.exp(_GRID.dot([np.ones(len(few_times)), -few_times]))
    shapes = np.reciprocal(shapes + 1, out=shapes)
    overlaps = shapes.dot(few_shares)
    crowdings = (shapes * shapes).dot(np.ones(len(few_times))) / overlaps
    explained = overlaps / crowdings

    def start(index: SupportsIndex) -> _Point:
        level, slope = _GRID[index].tolist()
        return float(crowdings[index]), level + float(np.log(crowdings[index])), slope

    best = _descend(clock, share, start(explained.argmax()))
    explains_most = best.squared_error < 0.05 * (share.dot(share) - share.sum() ** 2 / len(share))
    if best.settled and explains_most and abs(best.point[2]) < _STEEP:
        return best
    by_slope = np.arange(len(_GRID)).reshape(-1, len(_MIDDLES))
    others = [_descend(few_times, few_shares, start(row[explained[row].argmax()])) for row in by_slope]
    other = _descend(clock, share, min(others).point)
    return other if other.squared_error < best.squared_error * (1 - 1e-9) else best


def _thinned(clock: Floats, share: Floats) -> tuple[Floats, Floats]:
    """Averages over runs of neighbouring times, which are enough to find the right valley."""
    if len(clock) <= _SAMPLE:
        return clock, share
    order, run = clock.argsort(kind="stable"), -(-len(clock) // _SAMPLE)
    edges = np.arange(0, len(clock), run)
    counts = np.minimum(run, len(clock) - edges)
    return np.add.reduceat(clock[order], edges) / counts, np.add.reduceat(share[order], edges) / counts


def _descend(clock: Floats, share: Floats, start: _Point) -> _Descent:
    """Gauss–Newton steps, and Newton's own once they are short. A step that makes things worse is halved."""
    powers = np.array([-clock, clock * clock])
    slopes = np.ones((4, len(clock)))  # of the divisor by crowding, level and slope, then twice by slope
    point, trial, least, step = start, start, math.inf, (math.inf, math.inf, math.inf)
    for _ in range(_MAX_STEPS):
        decay = np.exp(trial[1] - trial[2] * clock, out=slopes[1])
        curve = 1 / (trial[0] + decay)
        errors = curve - share
        total = float(errors.dot(errors))
        if total <= least * (1 + 1e-12) + 1e-28 and (trial[0] > 0 or curve.min() > 0):
            point, least, near = trial, total, max(map(abs, step)) < 0.1
            np.multiply(powers, decay, out=slopes[2:])
            curvature, pull = _equations(slopes, curve, errors, exact=near)
            for damping in _DAMPINGS:
                if solution := _solve(curvature, pull, damping):
                    break
            else:
                break
            step = solution
            if near and not damping and max(map(abs, step)) < 1e-6:
                return _Descent(least, True, _moved(point, step))
        elif least == math.inf:
            break
        else:
            step = (step[0] / 2, step[1] / 2, step[2] / 2)
        trial = _moved(point, step)
    return _Descent(least, False, point)


def _moved(point: _Point, step: _Point) -> _Point:
    """On a gentle curve, crowding and e^level trade off in a straight line, so the step is taken in e^level."""
    crowding, level, slope = point
    lift = math.log1p(max(step[1], -0.8)) if abs(slope) < 1 else step[1]
    return crowding + step[0], level + lift, slope + step[2]


def _equations(slopes: Floats, curve: Floats, errors: Floats, exact: bool) -> tuple[list[list[float]], list[float]]:
    """Half the squared error's curvature (its upper triangle), and its downhill gradient."""
    squares = curve * curve
    *pull, bend = slopes.dot(errors * squares).tolist()
    weights = squares * (squares + 2 * curve * errors if exact else squares)
    curvature = (slopes[:3] * weights).dot(slopes[:3].T).tolist()
    if exact:  # the divisor's own second derivatives
        curvature[1][1] -= pull[1]
        curvature[1][2] -= pull[2]
        curvature[2][2] -= bend
    return curvature, pull


def _solve(matrix: list[list[float]], pull: list[float], damping: float) -> _Point | None:
    """Gaussian elimination, written out because numpy's call takes longer. None unless every pivot is positive.

    The diagonal first grows by `damping` times its size.
    """
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = matrix
    xx, yy, zz = xx + damping * abs(xx), yy + damping * abs(yy), zz + damping * abs(zz)
    if not xx > 0:
        return None
    y_pivot, cross, y_pull = yy - xy * xy / xx, yz - xy * xz / xx, pull[1] - pull[0] * xy / xx
    if not y_pivot > 1e-13 * abs(yy):
        return None
    z_pivot = zz - xz * xz / xx - cross * cross / y_pivot
    if not z_pivot > 1e-13 * abs(zz):
        return None
    z = (pull[2] - pull[0] * xz / xx - y_pull * cross / y_pivot) / z_pivot
    y = (y_pull - cross * z) / y_pivot
    return (pull[0] - xy * y - xz * z) / xx, y, z
