"""Publishes the messages of `support.bags` over DDS, as a driver would: best effort, but for static transforms."""

import importlib
import threading
import time
from contextlib import contextmanager

from rclpy.qos import qos_profile_sensor_data

from emem_ros.nodes.ros.running import LATCHED
from support.bags import serialized
from support.waiting import wait_until


class LiveCamera:
    STEP_S = 0.125

    def __init__(self, node):
        self.t = float(int(time.time()))
        self.qos = qos_profile_sensor_data
        self._node = node
        self._publishers = {}

    def send(self, messages):
        for sent in messages:
            if sent.topic not in self._publishers:
                package, _, name = sent.type.split("/")
                kind = getattr(importlib.import_module(f"{package}.msg"), name)
                qos = LATCHED if sent.topic.endswith("static") else self.qos
                self._publishers[sent.topic] = self._node.create_publisher(kind, sent.topic, qos)
            self._publishers[sent.topic].publish(serialized(sent))

    def stop(self):
        while self._publishers:
            self._node.destroy_publisher(self._publishers.popitem()[1])

    def play_until(self, messages_at, condition, processes=None):
        """Sends frames `STEP_S` apart in their stamps, and faster than that on the clock."""

        def send_and_check():
            self.t += self.STEP_S
            self.send(messages_at(self.t))
            time.sleep(0.03)
            return condition()

        wait_until(send_and_check, processes=processes)

    @contextmanager
    def playing(self, messages_at):
        """Sends frames in the background, stamped by this computer's clock."""
        done = threading.Event()

        def play():
            while not done.wait(self.STEP_S):
                self.send(messages_at(time.time()))

        thread = threading.Thread(target=play)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
