"""Finds the files that ship beside the code, in a checkout, a wheel or a colcon install space."""

from pathlib import Path


def resource(relative: str) -> Path:
    """The path of a shipped file, such as `config/validity.yaml`."""
    package = Path(__file__).resolve().parents[1]
    roots = [package / "share", package.parent, *(prefix / "share" / "emem_ros" for prefix in package.parents)]
    for root in roots:
        if (root / relative).exists():
            return root / relative
    raise FileNotFoundError(f"{relative} is not installed beside {package}")
