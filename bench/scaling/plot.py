"""Draws time and memory against size as an SVG, in mid-tones that suit any background."""

from collections.abc import Iterator, Sequence
from math import ceil, floor, log10

from scaling.placement import Cost

GREY, BLUE, ORANGE = "#768390", "#2f81f7", "#d1700f"
PANEL_WIDTH, HEIGHT = 360, 250
LEFT, RIGHT, TOP, BOTTOM = 52, 330, 44, 204

Series = tuple[str, str, Sequence[float]]  # label, colour, values


def ticks(highest: float) -> list[float]:
    """At most six round values, from 0 to beyond `highest`."""
    power = 10 ** floor(log10(highest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest)
    return [step * n for n in range(ceil(highest / step) + 1)]


def text(x: float, y: float, content: str, anchor: str, colour: str = GREY) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{content}</text>'


def panel(title: str, sizes: Sequence[float], series: Sequence[Series]) -> Iterator[str]:
    levels = ticks(max(max(values) for _, _, values in series))

    def x(size: float) -> float:
        return LEFT + (RIGHT - LEFT) * size / max(sizes)

    def y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * value / levels[-1]

    yield text(LEFT, 22, f'<tspan font-weight="bold">{title}</tspan>', "start")
    for level in levels:
        yield f'<path d="M{LEFT} {y(level):.1f}H{RIGHT}" stroke="{GREY}" opacity="0.3"/>'
        yield text(LEFT - 8, y(level) + 4, f"{level:,g}", "end")
    for size in sizes:
        yield text(x(size), BOTTOM + 18, f"{size:,g}", "middle")
    yield text((LEFT + RIGHT) / 2, BOTTOM + 38, "thousands of allocations", "middle")
    for row, (label, colour, values) in enumerate(series):
        points = [(f"{x(size):.1f}", f"{y(value):.1f}") for size, value in zip(sizes, values)]
        line = " ".join(map(",".join, points))
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{cx}" cy="{cy}" r="3" fill="{colour}"/>' for cx, cy in points)
        if label:
            yield text(RIGHT - 90 * row, 22, label, "end", colour)


def plot(costs: Sequence[Cost]) -> str:
    sizes = [cost.allocations / 1000 for cost in costs]
    times: list[Series] = [("until running", ORANGE, [cost.running_seconds for cost in costs]),
                           ("until placed", BLUE, [cost.placed_seconds for cost in costs])]
    memory: list[Series] = [("", BLUE, [cost.memory_mib for cost in costs])]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL_WIDTH}" height="{HEIGHT}"',
        f' viewBox="0 0 {2 * PANEL_WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12">',
        "<title>Time and the server's peak memory against the number of allocations</title>",
        *panel("Seconds", sizes, times),
        f'<g transform="translate({PANEL_WIDTH})">',
        *panel("Server's peak memory, MiB", sizes, memory),
        "</g>",
        "</svg>\n",
    ])
