#!/usr/bin/env python3
"""Fits the costs in planner/cpu/cost.h to surveys by jitfft-cpu-survey, and rewrites them there.

Usage: cpu_fit.py planner/cpu/cost.h SURVEY...
"""

import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

COST = re.compile(r"X\((\w+), ([\d.e+-]+)\)")
PRIOR = 0.06  # holds a cost that the surveys say little about
OUTLIER = 0.12  # an error past this counts less than its square
SHARED = 0.7  # of a shape's mean error is forgiven: it changes no choice


class Survey:
    """Runs of some shapes, and the work of each launch of each run."""

    def __init__(self, paths: list[str], names: list[str]) -> None:
        shapes: dict[str, int] = {}
        runs, launches = [], []
        for path in paths:
            for line in Path(path).read_text().splitlines():
                kind, *fields = line.split()
                if kind == "run":
                    runs.append((shapes.setdefault(path + fields[0], len(shapes)), fields[1]))
                elif kind == "work":
                    counts = dict(field.split("=") for field in fields)
                    launches.append([len(runs) - 1, *(counts.get(name, 0) for name in names)])
        self.shapes = np.array([shape for shape, _ in runs])
        self.seconds = np.array([float(seconds) for _, seconds in runs])
        table = np.array(launches, dtype=float)
        self.runs, self.work = table[:, 0].astype(int), table[:, 1:]
        self.best = np.array([self.seconds[self.shapes == shape].min() for shape in self.shapes])

    def predict(self, costs: Array) -> Array:
        return np.bincount(self.runs, 1e-9 * self.work @ costs).astype(float)

    def errors(self, predicted: Array) -> Array:
        errors = np.log(predicted / self.seconds)
        errors -= (
            SHARED * (np.bincount(self.shapes, errors) / np.bincount(self.shapes))[self.shapes]
        )
        errors /= (1 + (errors / OUTLIER) ** 2) ** 0.25
        # To overrate a loser is harmless.
        return np.where(errors < 0, errors, errors * self.best / self.seconds)

    def report(self, predicted: Array) -> str:
        members = [self.shapes == shape for shape in set(self.shapes)]
        losses = [(self.seconds / self.best)[own][predicted[own].argmin()] for own in members]
        return (
            f"{len(predicted)} runs of {len(members)} shapes: predictions are off by "
            f"{np.log(predicted / self.seconds).std():.1%}, "
            f"and choices lose {np.log(losses).mean():.1%}"
        )


def fit(survey: Survey, start: Array) -> Array:
    """Damped Gauss-Newton steps on the logarithms of the costs."""

    def errors(shift: Array) -> Array:
        predicted = survey.predict(start * np.exp(shift))
        return np.concatenate([survey.errors(predicted), PRIOR * shift])

    shift = np.zeros(len(start))
    for _ in range(60):
        now = errors(shift)
        slopes = np.array([errors(shift + nudge) - now for nudge in 0.01 * np.eye(len(start))]).T
        shift -= 0.3 * np.clip(np.linalg.lstsq(slopes / 0.01, now, rcond=None)[0], -1, 1)
    return np.array(start * np.exp(shift))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    header = Path(sys.argv[1])
    text = header.read_text()
    names, values = zip(*COST.findall(text))
    survey = Survey(sys.argv[2:], list(names))
    start = np.array(values, dtype=float)
    costs = fit(survey, start)
    print("before:", survey.report(survey.predict(start)))
    print("after: ", survey.report(survey.predict(costs)))
    fitted = dict(zip(names, costs))
    header.write_text(COST.sub(lambda cost: f"X({cost[1]}, {fitted[cost[1]]:.3g})", text))


if __name__ == "__main__":
    main()
