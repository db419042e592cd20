"""`emem robot`: sends the planner's actions from a terminal."""

from __future__ import annotations

import argparse

from emem_ros.cli.arguments import Commands

_TASKS = {  # the planner's action, and what it does
    "find": ("find_object", "go and see an object"),
    "fetch": ("fetch_object", "bring an object here, or to a place"),
    "put-away": ("put_away", "put an object where it belongs, or at a place"),
    "look-around": ("look_around", "look all round from where the robot stands"),
    "survey": ("survey", "tour the home from its map"),
    "pause": ("", "stop all motion; a task waits"),
    "resume": ("", "end a pause"),
}


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "robot",
        help="have the robot find, fetch or put away an object, survey, or pause",
        description="Shows each decision and question as it comes. Ctrl-C cancels. Exits with 1 if the task fails.",
    )
    tasks = parser.add_subparsers(dest="task", metavar="TASK", required=True)
    for name, (_, help) in _TASKS.items():
        task = tasks.add_parser(name, help=help, description=help)
        if name in ("find", "fetch", "put-away"):
            words = "a label, an object's name or a description"
            task.add_argument("label", nargs="*" if name == "put-away" else "+", help=words)
        if name in ("fetch", "put-away"):
            task.add_argument("--place", default="", help="where to put it")
        task.add_argument("--namespace", default="", help="the robot's ROS namespace")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.cli.conversation import Conversation
    from emem_ros.nodes.planner.client import ACTIONS, connect

    with connect(args.namespace) as planner:
        if args.task in ("pause", "resume"):
            planner.pause(args.task == "pause")
            print(
                "The robot stands still until `emem robot resume`." if args.task == "pause" else "The robot may move."
            )
            return 0
        name = _TASKS[args.task][0]
        goal = ACTIONS[name].Goal()
        if "label" in args:
            goal.label = " ".join(args.label)
        if "place" in args:
            goal.place = args.place
        result = planner.run(name, goal, lambda decision: print(decision, flush=True), Conversation(planner).step)
    print(result.message)
    return 0 if result.succeeded else 1
