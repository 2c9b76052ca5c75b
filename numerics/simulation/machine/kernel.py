"""The compiled interpreter. Each branch is one loop over the lanes, in IEEE double precision."""

from __future__ import annotations

import math

import numpy as np

from numerics.simulation.machine.instructions import Code, Do, Floats, Words
from numerics.simulation.machine.jit import cached, compiled
from numerics.simulation.machine.random import fill_normal, fill_uniform, log_gamma

BLOWN_UP = 1e50
FINISHED = -1


@cached
@compiled(nogil=True)
def execute(code: Code, times: int, m: Floats, state: Words, tables: Floats) -> int:
    """Run `code` so many times. Returns FINISHED, or the place of a REQUIRE that failed."""
    for _ in range(times):
        place = 0
        while place < len(code):
            do, target, rows = code[place, 0], code[place, 1], code[place, 2]
            lanes = 1 if code[place, 3] else m.shape[1]
            a, b, c = code[place, 4], code[place, 6], code[place, 8]
            if do <= Do.SELECT:
                for i in range(rows):
                    _elementwise(do, m, lanes, target + i, a, b, c)
                    a, b, c = a + code[place, 5], b + code[place, 7], c + code[place, 9]
            elif do <= Do.TRANSFORM:
                _combine(do, m, rows, target, a, b, tables)
            elif do <= Do.QUANTILE:
                _draw(do, m, rows, target, a, b, c, state, tables)
            elif do == Do.REPEAT:
                place -= b + 1 if m[a, 0] else 0
            elif _undefined(m, lanes, a) and not _blown_up(m, rows, b):
                return place
            place += 1
    return FINISHED


@compiled(forceinline=True)
def _elementwise(do: int, m: Floats, lanes: int, r: int, a: int, b: int, c: int) -> None:
    if do == Do.MULTIPLY_ADD:
        for j in range(lanes):
            m[r, j] = m[a, j] * m[b, j] + m[c, j]
    elif do == Do.MULTIPLY:
        for j in range(lanes):
            m[r, j] = m[a, j] * m[b, j]
    elif do == Do.SUBTRACT:
        for j in range(lanes):
            m[r, j] = m[a, j] - m[b, j]
    elif do == Do.COPY:
        for j in range(lanes):
            m[r, j] = m[a, j]
    elif do == Do.ADD:
        for j in range(lanes):
            m[r, j] = m[a, j] + m[b, j]
    elif do == Do.DIVIDE:
        for j in range(lanes):
            m[r, j] = m[a, j] / m[b, j]
    elif do == Do.SQRT:
        for j in range(lanes):
            m[r, j] = math.sqrt(m[a, j])
    else:
        for j in range(lanes):
            m[r, j] = _rarer(do, m[a, j], m[b, j], m[c, j])


@compiled()
def _rarer(do: int, a: float, b: float, c: float) -> float:
    # An undefined value must stay undefined, through comparisons too.
    if do == Do.SELECT:
        return b if a == 1 else c if a == 0 else math.nan
    if math.isnan(a) or math.isnan(b):
        return math.nan
    if do == Do.LESS:
        return 1.0 if a < b else 0.0
    if do == Do.AT_MOST:
        return 1.0 if a <= b else 0.0
    if do == Do.EQUAL:
        return 1.0 if a == b else 0.0
    if do == Do.MIN:
        return a if a < b else b
    if do == Do.MAX:
        return b if a < b else a
    if do == Do.POWER:
        return math.pow(a, b)
    if do == Do.LOG:
        return math.log(a)
    if do == Do.EXP:
        return math.exp(a)
    return abs(a) if do == Do.ABS else float(np.floor(a))


@compiled()
def _combine(do: int, m: Floats, rows: int, r: int, a: int, b: int, tables: Floats) -> None:
    lanes = m.shape[1]
    if do == Do.SPREAD:
        _fill(m, r, m[a, 0])
    elif do == Do.AVERAGE:
        total = 0.0
        for j in range(lanes):
            total += m[a, j]
        m[r, 0] = total / lanes
    elif do == Do.DOT:
        _fill(m, r, 0.0)
        for i in range(rows):
            for j in range(lanes):
                m[r, j] += m[a + i, j] * m[b + i, j]
    else:
        for i in range(rows):
            _fill(m, r + i, 0.0)
            for k in range(rows):
                entry = tables[b + i * rows + k]
                for j in range(lanes):
                    m[r + i, j] += entry * m[a + k, j]


@compiled()
def _draw(
    do: int, m: Floats, rows: int, r: int, a: int, b: int, c: int, state: Words, tables: Floats
) -> None:
    if do == Do.NORMAL:
        for i in range(rows):
            fill_normal(m, r + i, state)
    elif do == Do.UNIFORM:
        fill_uniform(m, r, state)
    elif do == Do.LOG_GAMMA:
        for j in range(m.shape[1]):
            m[r, j] = log_gamma(m[a, j], state, j)
    else:
        for j in range(m.shape[1]):
            m[r, j] = _quantile(m[a, j], tables, b, c)


@compiled()
def _quantile(level: float, tables: Floats, start: int, knots: int) -> float:
    """The table holds the levels at the knots, then the knots. Between them it is linear."""
    low, high = start, start + knots - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if tables[middle] <= level else (low, middle)
    share = (level - tables[low]) / (tables[high] - tables[low])
    return float(tables[low + knots] + share * (tables[high + knots] - tables[low + knots]))


@compiled()
def _fill(m: Floats, row: int, value: float) -> None:
    for j in range(m.shape[1]):
        m[row, j] = value


@compiled()
def _undefined(m: Floats, lanes: int, row: int) -> bool:
    count = 0
    for j in range(lanes):
        count += not abs(m[row, j]) < math.inf
    return count > 0


@compiled()
def _blown_up(m: Floats, rows: int, first: int) -> bool:
    for i in range(rows):
        for j in range(m.shape[1]):
            if not abs(m[first + i, j]) < BLOWN_UP:
                return True
    return False
