"""SIGKILL for the real memory node, at random moments. `EMEM_KILLS=200 ./run test test/nodes/test_kills.py -s`."""

import itertools
import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from emem_ros.srv import Deliver

from emem_ros import Memory, msg
from emem_ros.model.records import Correction, Event, Place, Told
from emem_ros.model.view import Detection, View
from emem_ros.nodes.memory.services import SERVICES
from emem_ros.nodes.ros import messages
from support.fickle_robot import on_its_thread
from support.waiting import wait_until

KILLS = int(os.environ.get("EMEM_KILLS", "12"))
LONGEST_WORK_S = 0.25
KINDS = {"tell", "record", "correct", "add_place", "deliver", "change"}


def look(name, source):
    return messages.view_to_message(View(time.time(), [Detection("cup", place=f"{name} shelf", instance=name)], source))


def is_there(name):
    return lambda memory: [belief.place for belief in memory.where(instance=name)] == [f"{name} shelf"]


def writes(name):
    """By service: its arguments, and a test of whether the memory has them."""
    t, shelf = time.time(), f"{name} shelf"
    return {
        "tell": (vars(Told(t=t, label="cup", place=shelf, instance=name)), is_there(name)),
        "record": (
            vars(Event(t=t, action="open", result="failed", target=shelf, id=name)),
            lambda memory: [event.id for event in memory.events(shelf)] == [name],
        ),
        "correct": (
            vars(Correction(t=t, label=name, belongs_in=shelf)),
            lambda memory: memory.store.value("SELECT place FROM corrections WHERE label = ?", name) == shelf,
        ),
        "add_place": (
            {"place": Place(shelf, "container")},
            lambda memory: memory.store.value("SELECT count(*) FROM places WHERE key = ?", shelf) == 1,
        ),
    }


class Clients:
    """Writers that never rest: each reply sets off the next request. Each life of the node has a new namespace."""

    def __init__(self, node):
        self.node, self.names = node, (f"thing {number}" for number in itertools.count())
        self.acknowledged = []  # the kind, the name and the test of each
        self.delivered, self._delivery = 0, None

    def connect(self, life):
        node, types = self.node, {name: SERVICES[name].type for name in writes("")} | {"deliver": Deliver}
        self._clients = {name: node.create_client(kind, f"{life}/emem/{name}") for name, kind in types.items()}
        self._views = node.create_publisher(msg.View, f"{life}/emem/views", 10)
        self._changes = node.create_subscription(msg.Change, f"{life}/emem/changes", self._hear_change, 1000)
        self._timer, self._sent = node.create_timer(0.02, self._keep_busy), {}

    def disconnect(self):
        self.node.destroy_timer(self._timer)
        self.node.destroy_subscription(self._changes)
        self.node.destroy_publisher(self._views)
        for client in self._clients.values():
            self.node.destroy_client(client)
        self._clients = {}

    def _keep_busy(self):
        if self._views.get_subscription_count():
            self._views.publish(look(next(self.names), "topic"))
        for service, client in self._clients.items():  # DDS can lose a first request
            if time.monotonic() - self._sent.get(service, -1e9) > 1.0 and client.service_is_ready():
                self._write(service)

    def _write(self, service):
        if service not in self._clients:
            return
        if service == "deliver":  # as an uplink does, it sends the same again until that is acknowledged
            name, request = self._delivery = self._delivery or self._next_delivery()
            test = is_there(name)
        else:
            arguments, test = writes(name := next(self.names))[service]
            request = messages.fill(SERVICES[service].type.Request(), arguments)

        def hear(reply):
            self.acknowledged.append((service, name, test if reply.result().success else lambda _: False))
            if self._delivery and self._delivery[1] is request:
                self.delivered, self._delivery = request.numbers[-1], None
            self._write(service)

        self._sent[service] = time.monotonic()
        self._clients[service].call_async(request).add_done_callback(hear)

    def _next_delivery(self):
        """Its last view changes nothing, so only its count shows whether it is there, and there once."""
        name, numbers = next(self.names), [self.delivered + 1, self.delivered + 2]
        views = [look(name, "uplink"), messages.view_to_message(View(time.time(), source="uplink"))]
        return name, Deliver.Request(run="only", numbers=numbers, views=views)

    def _hear_change(self, change):
        if change.kind == "appeared":
            self.acknowledged.append(("change", change.object, is_there(change.object)))


@pytest.fixture
def nursery(tmp_path):
    command, pipes = [sys.executable, "-m", "support.nursery"], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        open(tmp_path / "log", "w") as log,
        subprocess.Popen(command, cwd=Path(__file__).parents[1], stderr=log, text=True, **pipes) as process,
    ):
        yield process
    print("\n".join(line for line in (tmp_path / "log").read_text().splitlines() if "Remembering" not in line)[-2000:])


def check(db, acknowledged, delivered):
    """A reader leaves the write-ahead log as it is, for the next node to recover."""
    with Memory.open(db, read_only=True) as memory:
        assert not [(kind, name) for kind, name, test in acknowledged if not test(memory)]
        counted = sum(source.views for source in memory.sources() if source.source == "uplink")
        assert counted in (delivered, delivered + 2)  # one more delivery may be on disk, with its reply lost


def test_the_store_always_opens_and_has_all_that_was_acknowledged(nursery, ros_node, namespace, tmp_path):
    db, clients, chance = tmp_path / "home.db", Clients(ros_node), random.Random(0)
    start_up_s, checked, in_start_up = [], 0, 0
    for life in range(KILLS):
        on_its_thread(ros_node, lambda life=life: clients.connect(f"life_{life}"))
        arguments = ["--ros-args", "-r", f"__ns:=/{namespace}/life_{life}", "-p", f"db:={db}"]
        print(json.dumps(arguments), file=nursery.stdin, flush=True)
        began = time.monotonic()
        if life % 5 == 4:  # while it opens the store that the last kill left
            time.sleep(chance.uniform(0, min(start_up_s)))
            in_start_up += 1
        else:
            wait_until(lambda checked=checked: len(clients.acknowledged) > checked + 10, "the node to take writes")
            start_up_s.append(time.monotonic() - began)
            wait_until(lambda: {kind for kind, _, _ in clients.acknowledged[:]} == KINDS, "a write of each kind")
            time.sleep(chance.uniform(0, LONGEST_WORK_S))
        print("kill", file=nursery.stdin, flush=True)
        assert int(nursery.stdout.readline()) == -signal.SIGKILL, "the node ended by itself"
        time.sleep(0.05)  # for its last words to arrive
        on_its_thread(ros_node, clients.disconnect)
        fresh = clients.acknowledged[checked:]
        check(db, fresh, clients.delivered)
        checked += len(fresh)

    check(db, clients.acknowledged, clients.delivered)
    with closing(sqlite3.connect(db)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    kinds = Counter(kind for kind, _, _ in clients.acknowledged)
    print(f"\n{KILLS} kills, {in_start_up} of them aimed at start-up. Acknowledged, and all there: {dict(kinds)}")
