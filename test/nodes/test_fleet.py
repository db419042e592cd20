"""Three robots and a memory, each on a computer of its own. With pytest's `-s` it tells what happens."""

import json
import math
import os
import re
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise

import pytest

from emem_ros import Memory
from emem_ros.common.durations import DAY
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.sim.world import World
from support.flat import view_of_everything
from support.fleet_network import BASE, Computer, network, replace_text, why_no_network
from support.fleet_robot import TABLES, standing_at
from support.planner_graph import QUICK
from support.waiting import wait_until

SKEWS_S = {"robot1": 300, "robot2": -3, "robot3": -600}
BOOK_AT_FIRST, BOOK_MEANWHILE, BOOK_AT_LAST, CLOCK = -0.45, -0.15, 0.15, 0.45  # along the table
ENOUGH_FRAMES = 6


class Robot:
    """Its nodes are those of `namespace:=NAME memory:=false memory_namespace:=/`."""

    def __init__(self, name, computer, eye_y):
        self.name, self.computer, self._eye_y = name, computer, eye_y
        options = Options(namespace=name, memory=False, memory_namespace="/", rescan=True)
        parameters = {"perception_node": {"supports_period_s": 0}, "planner_node": QUICK | {"rescan_rest_s": 0}}
        perception, uplink, self.planner = describe(options, parameters)
        self.order()
        computer.start(uplink, replace(perception, executable="robot", arguments=[str(computer.folder)]))

    def order(self, **orders):
        self.orders = orders
        replace_text(self.computer.folder / "orders.json", json.dumps(orders))

    def look(self, table, things):
        self.order(table=table, things=things, eye_y=self._eye_y)

    def report(self, key):
        file = self.computer.folder / "report.json"
        return json.loads(file.read_text())[key] if file.exists() else {}

    def uplink(self, key):
        return self.report("figures").get(f"/{self.name}/emem_uplink", {}).get(key, "")

    def visits(self):
        """The places of each viewpoint that it chose, less those that it gave up for another robot."""
        said = [*self.report("decisions"), ""]
        chosen = [one for one, then in pairwise(said) if one.startswith("Rescanning") and "another robot" not in then]
        return [set(re.split(r"^Rescanning the | and the ", words.split(":")[0])[1:]) for words in chosen]

    def has_said(self, words):
        return any(words in decision for decision in self.report("decisions"))


class Fleet:
    def __init__(self, stack, folder):
        self.db, self.home = folder / "fleet.db", World()
        self.network = stack.enter_context(network(SKEWS_S))
        self.computers = [
            stack.enter_context(Computer(folder / host, self.network.name(host), SKEWS_S.get(host)))
            for host in (BASE, *SKEWS_S)
        ]
        with Memory.open(self.db) as memory:  # a home that nobody has looked at for a month
            for place in self.home.home.places:
                memory.add_place(place)
            memory.observe(view_of_everything(self.home, time.time() - 30 * DAY))
        self.computers[0].start(NodeSpec("memory_node", [{"db": self.db, "vote_interval_s": 0.2}]))
        self.robots = [Robot(*each) for each in zip(SKEWS_S, self.computers[1:], (-0.3, 0.0, 0.3), strict=True)]

    def check(self):
        for computer in self.computers:
            computer.check()

    def until(self, condition, what):
        def patiently():
            time.sleep(0.2)
            return condition()

        return wait_until(patiently, what, timeout_s=180, processes=self)

    def show(self, robots, table, things):
        """Has robots look at a table, and then away. Returns the true times between which they saw it."""
        began, before = time.time(), [robot.report("views") for robot in robots]
        for robot in robots:
            robot.look(table, things)
        for robot, views in zip(robots, before, strict=True):
            self.until(lambda r=robot, v=views: r.report("views") >= v + ENOUGH_FRAMES, f"frames of {robot.name}")
            robot.order()
        self.until(lambda: not any(robot.report("orders") for robot in robots), "the cameras to stop")
        return began, time.time()

    def until_delivered(self, robots):
        for robot in robots:
            self.until(lambda r=robot: r.uplink("views delivered") == str(r.report("views")), f"{robot.name}'s views")

    def ask(self, question, *arguments):
        with Memory.open(self.db, read_only=True) as memory:
            return getattr(memory, question)(*arguments)


@pytest.fixture
def fleet(tmp_path):
    if reason := why_no_network():
        (pytest.fail if os.environ.get("CI") and os.geteuid() == 0 else pytest.skip)(reason)
    with ExitStack() as stack:
        yield Fleet(stack, tmp_path)


def is_at(thing, table, y):
    return math.dist(thing.position, TABLES[table].apply(standing_at(y))) < 0.08


def is_within(t, span):
    return span[0] - 0.5 <= t <= span[1] + 0.5


def test_a_fleet_with_skewed_clocks_and_a_link_that_is_cut(fleet):
    print()
    clocks_are_measured(fleet)
    three_robots_make_one_entry_of_each_thing(fleet)
    what_a_robot_saw_while_cut_off_arrives_and_overrides_nothing_newer(fleet)
    each_view_has_counted_once(fleet)
    two_robots_share_the_rescans(fleet)


def clocks_are_measured(fleet):
    for robot in fleet.robots:

        def is_right(robot=robot):
            return abs(float(robot.uplink("clock ahead of the memory s") or "inf") - robot.computer.skew_s) < 0.25

        fleet.until(is_right, f"{robot.name} to measure its skew")
        print(f"{robot.name}: skew {robot.computer.skew_s:+} s, measured {robot.uplink('clock ahead of the memory s')}")


def three_robots_make_one_entry_of_each_thing(fleet):
    span = fleet.show(fleet.robots, "hall", {"book": BOOK_AT_FIRST, "clock": CLOCK})
    fleet.until_delivered(fleet.robots)
    for label, y in (("book", BOOK_AT_FIRST), ("clock", CLOCK)):
        (belief,) = fleet.ask("where", label)
        assert is_at(belief, "hall", y) and is_within(belief.last_seen, span)
    sources = [source for source in fleet.ask("sources") if source.source.startswith("robot")]
    assert [is_within(source.last_view, span) for source in sources] == [True] * 3
    print("All three look at a table: one book and one clock, at the true time.")


def what_a_robot_saw_while_cut_off_arrives_and_overrides_nothing_newer(fleet):
    *others, loner = fleet.robots
    fleet.network.cut(loner.name)
    cut = time.time()
    saw_the_book = fleet.show([loner], "hall", {"book": BOOK_MEANWHILE, "clock": CLOCK})
    saw_the_bear = fleet.show([loner], "cellar", {"teddy bear": 0.0})
    loner.computer.set_clock(4)
    fleet.show(others, "hall", {"book": BOOK_AT_LAST})
    fleet.until_delivered(others)
    fleet.until(lambda: not loner.report("knows of the memory"), "DDS's lease to run out")
    fleet.until(lambda: "views are kept" in loner.uplink(""), "the uplink to say that it is cut off")
    assert not fleet.ask("where", "teddy bear") and int(loner.uplink("views waiting")) >= 2 * ENOUGH_FRAMES
    print(
        f"{loner.name} has been cut off for {time.time() - cut:.0f} s, and keeps {loner.uplink('views waiting')} views."
    )

    assert [belief.status for belief in fleet.ask("where", "clock")] == ["missing"]
    announced = len(others[0].report("changes"))
    fleet.network.restore(loner.name)
    restored = time.time()
    fleet.until_delivered([loner])
    print(f"Its clock has been set meanwhile. Its views arrive {time.time() - restored:.0f} s after the link is back.")
    (book,), (clock,), (bear,) = (fleet.ask("where", label) for label in ("book", "clock", "teddy bear"))
    assert is_at(bear, "cellar", 0.0) and is_within(bear.last_seen, saw_the_bear)
    assert is_at(book, "hall", BOOK_AT_LAST) and clock.status == "missing", fleet.ask("history", clock.object)
    late = [row for row in fleet.ask("history", book.object) if is_at(row, "hall", BOOK_MEANWHILE)]
    assert late and all(row.source.startswith(loner.name) and is_within(row.t, saw_the_book) for row in late)
    news = fleet.until(lambda: [c for c in others[0].report("changes")[announced:] if "stale" not in c], "the change")
    assert news == [f"{bear.object} appeared"]
    print("The bear that only it saw is new. The book stays where the others saw it last, and the clock stays gone.")
    clocks_are_measured(fleet)


def each_view_has_counted_once(fleet):
    counted = {source.source.split("/")[0]: source.views for source in fleet.ask("sources")}
    made = {robot.name: robot.report("views") for robot in fleet.robots}
    assert {name: counted[name] for name in made} == made
    print(f"Views made, and counted: {made}")


def two_robots_share_the_rescans(fleet):
    """Both start from one point with one list of stale entries, so left alone they would choose alike."""
    one, two = robots = fleet.robots[:2]
    began = time.time()
    for robot in robots:
        robot.order(base="hang")
        robot.computer.start(robot.planner)

    def are_under_way():
        visits = one.visits(), two.visits()
        return all(robot.report("driving") for robot in robots) and all(visits) and not visits[0][-1] & visits[1][-1]

    fleet.until(are_under_way, "each to be on its way to a spot of its own")
    for robot in robots:
        robot.order(base="work")
    fleet.until(lambda: all(robot.has_said("Going back") for robot in robots), "both to finish")
    first, second = (set().union(*robot.visits()) for robot in robots)
    print(f"{one.name} rescans {sorted(first)}, and {two.name} {sorted(second)}.")
    assert first and second and not first & second
    rescanned = [belief for belief in fleet.ask("objects") if belief.place in first | second]
    assert len(rescanned) >= 5 and all(is_within(belief.last_seen, (began, time.time())) for belief in rescanned)
