"""From a drawing to image files."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from simulator.errors import InputError, suggest
from simulator.spelling import option

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,  # nothing stands above an Axes, and looking for it is slow
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.dpi": 160,
    "savefig.dpi": 160,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "crowdeq",
}
# Files carry no date. Light compression makes a PNG a tenth larger, in half the time.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
# An SVG repeats each text in a comment, and XML forbids these characters, which users' ids may hold. This is UTF-8.
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


@dataclass(frozen=True)
class Drawing:
    stem: str
    caption: str
    panels: Sequence[Callable[[Any], object]]  # each paints one Axes
    size: tuple[float, float] = (7.2, 4.0)  # of a figure with one panel, in inches
    projection: str | None = None
    title: str | None = None  # above several panels
    whole_size: tuple[float, float] | None = None  # of a figure with several, where the usual one will not do


def render(drawing: Drawing, formats: Iterable[str], style: str | None) -> dict[str, bytes]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # users' names come in any script
        if style:
            _use(style)
        figure, images = _figure(drawing), {}
        if not drawing.projection and (layout := figure.get_layout_engine()):
            # Saving would lay it out twice, and draw it once for nothing.
            layout.execute(figure)
            figure.set_layout_engine(None)
        for format in sorted(formats):
            image = io.BytesIO()
            # The layout engine does not see a triangle's corner labels.
            crop = "tight" if drawing.projection else None
            figure.savefig(image, format=format, bbox_inches=crop, **_SAVING[format])
            images[format] = _NOT_IN_XML.sub(b"?", image.getvalue()) if format == "svg" else image.getvalue()
        return images


def warm_up() -> None:
    """Load the fonts and the backend, which jobs that are forked afterwards then share."""
    render(Drawing("", "", [lambda ax: ax.set_title("0")], (1, 1)), ["png"], None)


def _use(style: str) -> None:
    try:
        matplotlib.style.use(style)
    except (OSError, ValueError) as error:
        known = [name for name in matplotlib.style.available if not name.startswith("_")]
        raise InputError(f"{option('style')}: '{style}' is no style or style file. {suggest(style, known)}") from error


def _figure(drawing: Drawing) -> Figure:
    count = len(drawing.panels)
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 12 else 4
    rows = math.ceil(count / columns)
    size = drawing.size if count == 1 else (3.9 * columns, (3.9 if drawing.projection else 3.1) * rows + 0.6)
    figure = Figure(figsize=drawing.whole_size or size, layout="constrained")
    FigureCanvasAgg(figure)  # so that laying out and drawing share a renderer, and measure each text once
    entries: dict[str, Any] = {}
    for number, paint in enumerate(drawing.panels, 1):
        ax = figure.add_subplot(rows, columns, number, projection=drawing.projection)
        paint(ax)
        if count > 1 and (legend := ax.get_legend()):
            entries |= {
                text.get_text(): handle
                for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
                if handle
            }
            legend.remove()
    if count > 1 and drawing.title:
        figure.suptitle(drawing.title)
    if entries:
        figure.legend(
            entries.values(), entries, loc="outside lower center", ncols=min(len(entries), 2 * columns), frameon=False
        )
    return figure
