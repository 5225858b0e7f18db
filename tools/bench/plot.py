"""Turns the CSV of jitfft-peers into Markdown tables, and a plot of floors against length."""

import argparse
import csv
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

# Single small transforms are not bound by memory, and one-kernel shapes are not the suite's.
NOT_THROUGHPUT = ("latency", "one-kernel")

WIDTH, HEIGHT = 860, 440
LEFT, RIGHT, TOP, BOTTOM = 60, 840, 50, 385
PEER_COLOUR, OWN_COLOUR = "#d55e00", "#0072b2"


@dataclass(frozen=True)
class Result:
    group: str
    shape: str
    card: str
    copy_us: float
    cufft_us: float
    jitfft_us: float
    vkfft_us: Optional[float]

    @property
    def points(self) -> int:
        return math.prod(int(length) for length in self.shape.split(":")[2].split("x"))

    @property
    def speedup(self) -> float:
        return self.cufft_us / self.jitfft_us


def read_results(path: Path) -> tuple[list[Result], list[str]]:
    """The shapes that passed their check, and the names of those that did not."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    results = [
        Result(
            row["class"],
            row["shape"],
            row["card"],
            float(row["copy_us"]),
            float(row["cufft_us"]),
            float(row["jitfft_us"]),
            float(row["vkfft_recorded_us"]) if row["vkfft_recorded_us"] else None,
        )
        for row in rows
        if not row["failure"]
    ]
    return results, [row["shape"] for row in rows if row["failure"]]


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def class_row(name: str, results: list[Result]) -> str:
    ratios = (
        [result.cufft_us / result.copy_us for result in results],
        [result.jitfft_us / result.copy_us for result in results],
        [result.speedup for result in results],
        [result.vkfft_us / result.jitfft_us for result in results if result.vkfft_us],
    )
    means = (f"{geometric_mean(values):.2f}" if values else "" for values in ratios)
    return table_row(name, str(len(results)), *means)


def tables(results: list[Result], failed: list[str], losing_below: float) -> Iterator[str]:
    yield table_row("Class", "Shapes", "cuFFT floors", "jitfft floors", "x cuFFT", "x VkFFT")
    yield "|---|--:|--:|--:|--:|--:|"
    for group in dict.fromkeys(result.group for result in results):
        yield class_row(group, [result for result in results if result.group == group])
    throughput = [result for result in results if result.group not in NOT_THROUGHPUT]
    yield class_row("**throughput**", throughput)

    losses = [result for result in results if result.speedup < losing_below]
    if losses:
        yield ""
        yield table_row("Shape", "Class", "cuFFT µs", "jitfft µs", "x cuFFT")
        yield "|---|---|--:|--:|--:|"
    for loss in sorted(losses, key=lambda result: result.speedup):
        times = (f"{loss.cufft_us:.1f}", f"{loss.jitfft_us:.1f}", f"{loss.speedup:.2f}")
        yield table_row(f"`{loss.shape}`", loss.group, *times)
    if failed:
        yield ""
        yield "Failed, and left out: " + ", ".join(f"`{shape}`" for shape in failed)


@dataclass(frozen=True)
class Scale:
    """A logarithmic axis."""

    low: float
    high: float
    start: int
    end: int

    def at(self, value: float) -> float:
        fraction = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self.start + fraction * (self.end - self.start), 1)


def label(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e2e2e2") -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}"/>'


def dot(x: float, y: float, colour: str) -> str:
    """The peer's dots are hollow, so that the two differ without colour too."""
    fill = colour if colour == OWN_COLOUR else "none"
    return f'<circle cx="{x}" cy="{y}" r="3" stroke="{colour}" fill="{fill}" opacity="0.85"/>'


def count_name(power: int) -> str:
    return f"{2 ** (power % 10)}{('', 'K', 'M', 'G')[power // 10]}"


def grid(xs: Scale, ys: Scale) -> Iterator[str]:
    for power in range(round(math.log2(xs.low)), round(math.log2(xs.high)) + 1, 2):
        x = xs.at(2**power)
        yield line(x, TOP, x, BOTTOM)
        yield label(x, BOTTOM + 18, count_name(power))
    for floors in (1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100):
        if floors <= ys.high:
            y = ys.at(floors)
            yield line(LEFT, y, RIGHT, y, "#555" if floors == 1 else "#e2e2e2")
            yield label(LEFT - 8, y + 4, str(floors), "end")
    yield label((LEFT + RIGHT) / 2, HEIGHT - 12, "points in one transform")
    title = "time over that of a copy (lower is better)"
    yield label(-(TOP + BOTTOM) / 2, 20, title, extra='transform="rotate(-90)"')


def plot(results: list[Result]) -> Iterator[str]:
    results = [result for result in results if result.group != "latency"] or results
    floors = [time / one.copy_us for one in results for time in (one.cufft_us, one.jitfft_us)]
    powers = [math.log2(result.points) for result in results]
    xs = Scale(4 ** ((min(powers) - 0.5) // 2), 4 ** (max(powers) // 2 + 1), LEFT, RIGHT)
    ys = Scale(min(0.9, 0.95 * min(floors)), max(2, 1.1 * max(floors)), BOTTOM, TOP)

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="13" fill="#222">'
    )
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    yield label(LEFT, 30, f"{len(results)} shapes on {results[0].card}", "start", 'font-size="15"')
    yield from grid(xs, ys)
    for x, name, colour in ((700, "cuFFT", PEER_COLOUR), (785, "jitfft", OWN_COLOUR)):
        yield dot(x, 26, colour)
        yield label(x + 10, 30, name, "start")
    for result in results:
        x_at = xs.at(result.points)
        yield f"<g><title>{escape(result.shape)}: {result.speedup:.2f} x cuFFT</title>"
        yield dot(x_at, ys.at(result.cufft_us / result.copy_us), PEER_COLOUR)
        yield dot(x_at, ys.at(result.jitfft_us / result.copy_us), OWN_COLOUR) + "</g>"
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="as written by jitfft-peers --csv")
    parser.add_argument("--svg", type=Path, help="write the plot there")
    parser.add_argument(
        "--losing-below",
        type=float,
        default=0.985,
        metavar="RATIO",
        help="list the shapes below this speed relative to cuFFT (default: %(default)s)",
    )
    arguments = parser.parse_args()
    try:
        results, failed = read_results(arguments.csv)
        if not results:
            sys.exit(f"{arguments.csv} has no shape that passed")
        if arguments.svg:
            arguments.svg.write_text("\n".join(plot(results)) + "\n", encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except (KeyError, TypeError, ValueError) as error:
        sys.exit(f"{arguments.csv} is not from jitfft-peers --mode run: {error!r}")
    print("\n".join(tables(results, failed, arguments.losing_below)))


if __name__ == "__main__":
    main()
