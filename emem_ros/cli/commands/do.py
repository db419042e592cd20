"""`emem do`: gives the robot an instruction in plain words."""

from __future__ import annotations

import argparse

from emem_ros.cli.arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "do",
        help='give the robot an instruction in plain words: emem do "put the fork away"',
        description="The planner node's `model` decides each step; with none, or if it fails, the ordinary planner"
        " does. Shows each decision and question as it comes. Ctrl-C cancels. Exits with 1 if the task fails.",
    )
    parser.add_argument("words", nargs="+", metavar="INSTRUCTION")
    parser.add_argument("--namespace", default="", help="the robot's ROS namespace")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.cli.conversation import Conversation
    from emem_ros.cli.listing import printable
    from emem_ros.nodes.planner.client import ACTIONS, connect

    with connect(args.namespace) as planner:
        goal = ACTIONS["instruct"].Goal(text=" ".join(args.words))
        result = planner.run(
            "instruct", goal, lambda decision: print(printable(str(decision)), flush=True), Conversation(planner).step
        )
    print(printable(result.message))
    return 0 if result.succeeded else 1
