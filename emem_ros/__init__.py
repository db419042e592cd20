"""An object memory for robots that knows how far to trust what it saw."""

import pkgutil

# The generated `msg`, `srv` and `action` packages may live in another folder than the source.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"
