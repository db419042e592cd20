"""Starts the page's server, whose packages are an extra."""

from __future__ import annotations

import importlib.util
from contextlib import ExitStack

from emem_ros.common.errors import EmemError
from emem_ros.web.live.access import Access
from emem_ros.web.live.site import Site


def start(stack: ExitStack, site: Site, access: Access) -> str:
    """It serves until the stack is closed. Returns a line that says where."""
    if lacking := [name for name in ("flask", "cheroot", "pydeck") if importlib.util.find_spec(name) is None]:
        raise EmemError(f"the live page needs the `web` extra: pip install {' '.join(lacking)}")
    from emem_ros.web.live.server import serving

    address = stack.enter_context(serving(site, access))
    notes = ["also on this computer's other addresses"] * (access.host in ("0.0.0.0", "::"))
    notes += ["it asks for its token"] * (access.token is not None)
    return f"The page is at {address}" + (f" ({'; '.join(notes)})" if notes else "")
