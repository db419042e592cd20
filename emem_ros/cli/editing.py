"""Makes a person's edit, in the file or through the node that holds it, and says what was done."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import must_exist, open_to_write

if TYPE_CHECKING:
    from emem_ros.model.records import EditKind


def make_edit(args: argparse.Namespace, kind: EditKind, subjects: Sequence[str], **details: Any) -> None:
    from emem_ros.model.records import Edit

    must_exist(args.db)
    with open_to_write(args) as (memory, t):
        print(printable(memory.edit(Edit(t, kind, tuple(subjects), **details)).summary))
