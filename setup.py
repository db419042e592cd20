"""For `pip install`: the memory, the planner and the command line, with no ROS. colcon uses CMakeLists.txt instead."""

import re
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


def requirements(name: str) -> list[str]:
    lines = (ROOT / "requirements" / f"{name}.txt").read_text("utf-8").splitlines()
    return [wanted for line in lines if (wanted := line.split("#")[0].strip())]


class BuildWithResources(build_py):
    """Puts the shipped files where `emem_ros.common.resources` looks for them."""

    def run(self) -> None:
        super().run()
        for folder in ("config", "rviz", "worlds"):
            self.copy_tree(str(ROOT / folder), str(Path(self.build_lib, "emem_ros", "share", folder)))


setup(
    name="emem_ros",
    version=re.findall(r"<version>(.+)</version>", (ROOT / "package.xml").read_text("utf-8"))[0],
    description="An object memory for robots that knows how far to trust what it saw",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["emem_ros", "emem_ros.*"]),
    include_package_data=True,
    install_requires=requirements("core"),
    extras_require={
        "models": requirements("models"),
        "yolo": requirements("models") + requirements("yolo") + requirements("backends"),
        "agent": requirements("agent"),
        "web": requirements("web"),
        "stretch": requirements("models") + requirements("stretch"),
        "train": requirements("models") + requirements("train"),
    },
    entry_points={"console_scripts": ["emem-ros = emem_ros.cli.main:main"]},
    cmdclass={"build_py": BuildWithResources},
)
