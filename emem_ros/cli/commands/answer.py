"""`emem answer`: the robot's questions, in a terminal."""

from __future__ import annotations

import argparse
import contextlib

from emem_ros.cli.arguments import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "answer",
        help="answer the robot's questions",
        description="Answers the open question. With no text, it shows each question as it comes, and reads a reply.",
    )
    parser.add_argument("text", nargs="*", help="your own words, such as: it's on the kitchen table")
    parser.add_argument("--id", default="", help="answer only if this question is the open one")
    parser.add_argument("--namespace", default="", help="the robot's ROS namespace")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.cli.conversation import Conversation
    from emem_ros.nodes.planner.client import connect

    with connect(args.namespace) as planner:
        if args.text:
            planner.answer(" ".join(args.text), args.id)
            print("The robot has your answer.")
            return 0
        planner.wait_for_planner()
        print("Waiting for the robot's questions. Ctrl-C ends.", flush=True)
        conversation = Conversation(planner)
        with contextlib.suppress(KeyboardInterrupt):
            while conversation.is_listening:
                conversation.step()
    return 0
