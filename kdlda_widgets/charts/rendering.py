"""Renders charts to SVG without a browser or the network."""

import subprocess
import sys
from functools import cache
from typing import Any

lazy import vl_convert

_PROBE = "import vl_convert; vl_convert.vegalite_to_svg({'mark': 'point'})"


def can_render() -> bool:
    """False under an address space limit too low for the renderer, which would abort the whole process."""
    if sys.platform == "win32":
        return True
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return limit == resource.RLIM_INFINITY or _probe_renderer(limit)


@cache
def _probe_renderer(limit: int) -> bool:
    return subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, check=False).returncode == 0


def check_renderer() -> None:
    if not can_render():
        raise MemoryError(
            "Drawing a chart as an image reserves tens of gigabytes of address space, which `ulimit -v` forbids here. "
            "Raise that limit, or use the Explorer, which draws in the browser."
        )


def render_svg(chart: Any) -> str:
    check_renderer()
    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
