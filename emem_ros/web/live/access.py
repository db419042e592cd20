"""Who may use the page. It sets no cookie, so a browser never vouches for a request that another site has made."""

from __future__ import annotations

import hmac
import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from emem_ros.common.errors import InputError

DEFAULT_PORT = 8642
TOKEN_VARIABLE = "EMEM_WEB_TOKEN"
SHORTEST_TOKEN, LONGEST_TOKEN = 16, 256
_HOW_TO_MAKE_ONE = "`openssl rand -hex 16` makes one"


class RefusedError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    port: int = 0  # 0 for any that is free
    token: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise InputError(f"the port must be from 0 to 65535, not {self.port}")
        if self.token is None and not _is_loopback(self.host):
            raise InputError(
                f"on {self.host!r} other computers could see the home and drive the robot, so the page needs a token:"
                f" set {TOKEN_VARIABLE}, or name a token file ({_HOW_TO_MAKE_ONE})"
            )
        if self.token is not None and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},{LONGEST_TOKEN}}}", self.token):
            raise InputError(
                f"a token has {SHORTEST_TOKEN} to {LONGEST_TOKEN} ASCII characters and no space ({_HOW_TO_MAKE_ONE})"
            )

    def admit(self, headers: Mapping[str, str]) -> None:
        """Raises `RefusedError` unless a request comes from the page itself, or from a program that is no browser."""
        host = headers.get("Host", "")
        origin = headers.get("Origin", f"://{host}").partition("://")[2]
        if origin != host or headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            raise RefusedError(403, "another site's page may not use this one")
        if self.token is not None:
            given = headers.get("Authorization", "").removeprefix("Bearer ")
            if not hmac.compare_digest(given.encode(errors="replace"), self.token.encode()):
                raise RefusedError(401, "this page needs its token")
        elif not _is_loopback(re.sub(r":\d+$", "", host).strip("[]")):  # another site's name, pointed at this computer
            raise RefusedError(403, "with no token, the page answers only as localhost or 127.0.0.1")


def read_token(file: Path | None) -> str | None:
    """From a file or the environment: an argument or a ROS parameter could be read by others."""
    if file is None:
        return os.environ.get(TOKEN_VARIABLE, "").strip() or None
    with file.expanduser().open("rb") as opened:
        text = opened.read(4 * LONGEST_TOKEN)
    return text.decode("utf-16" if text[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace").strip()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
