"""Puts a page together. The report and the live page are one layout, one style sheet, and mostly one script."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from emem_ros.web.data import Json
from emem_ros.web.vocabulary import idle_words

_FOLDER = Path(__file__).with_name("page")
_SHARED_SCRIPTS = ("dom", "words", "filter", "plan", "markers", "panel", "app")


def document(scripts: Sequence[str], data: Json, served: bool = False) -> str:
    """Only a page that is `served` may load anything, and only from its own server."""
    script = '"use strict";\n' + "\n".join(_read(f"{name}.js") for name in (*_SHARED_SCRIPTS, *scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'"
    parts = {
        "POLICY": f"{policy}; script-src 'sha256-{digest}'" + served * " 'self'; connect-src 'self'",
        "STYLE": _read("page.css"),
        "SCRIPT": script,
        "DATA": json.dumps(data | {"idleWords": idle_words()}, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _read("page.html"))


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
