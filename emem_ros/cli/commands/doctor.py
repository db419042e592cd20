"""`emem doctor`: what is wrong with a running robot's camera, transforms, clocks and models."""

from __future__ import annotations

import argparse
from dataclasses import replace

from emem_ros.cli.arguments import Commands
from emem_ros.common.errors import EmemError, InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="look at a running robot, and say what is wrong and how to mend it")
    parser.add_argument(
        "--camera", metavar="NAME|FILE", help="a camera preset, or the perception node's parameter file"
    )
    parser.add_argument("--namespace", default="", help="the robot's ROS namespace")
    parser.add_argument("--detector", metavar="MODEL", help="the weights to check, or `none` to check no model")
    parser.add_argument("--listen", type=float, default=6.0, metavar="SECONDS", help="for how long (default: 6)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.io.camera_file import read_camera, with_other_cameras
    from emem_ros.perception.checkup import check_models

    if not 0 < args.listen <= 3600:
        raise InputError(f"--listen takes more than 0 and up to 3600 seconds, not {args.listen}")
    camera, models = read_camera(args.camera)
    try:
        from emem_ros.nodes.camera.doctor import examine
    except ImportError as error:
        raise EmemError(f"the doctor needs ROS 2: source its setup.bash ({error})") from error

    findings = examine(with_other_cameras(camera), args.namespace, args.listen)
    if args.detector != "none":
        findings += check_models(replace(models, detector=args.detector or models.detector))
    for finding in findings:
        level = "FAULT" if finding.level == "fault" else finding.level
        print(f"{level:<6}{finding.subject:<12} {finding.text}")
    return int(any(finding.level == "fault" for finding in findings))
