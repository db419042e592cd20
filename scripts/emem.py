"""The command line of a checkout. With `--ros-on-demand` first, ROS 2 is set up only if the command needs it."""

import os
import sys
from pathlib import Path

from emem_ros.cli.main import main


class RosOnDemand:
    """An import hook. Only `emem_ros.nodes` uses ROS, so its first import starts the command again with ROS."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "emem_ros.nodes":
            run = str(Path(__file__).resolve().parents[1] / "run")
            os.execve(run, [run, "emem", *sys.argv[1:]], {**os.environ, "EMEM_NEEDS_ROS": "1"})


if __name__ == "__main__":
    if sys.argv[1:2] == ["--ros-on-demand"]:
        del sys.argv[1]
        sys.meta_path.insert(0, RosOnDemand())
    sys.exit(main())
