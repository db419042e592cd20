"""The live page beside a real memory node."""

import json
import re
import time
import urllib.request

from emem_ros import Detection
from emem_ros.nodes.launching.processes import NodeSpec
from support.memory_rig import ON_THE_DESK, Rig


def test_the_page_shows_what_the_node_sees_and_edits_through_it(ros_node, namespace, processes, tmp_path):
    rig = Rig(ros_node, namespace, processes, tmp_path)
    rig.start()
    processes.start(NodeSpec("web_node", [{"db": rig.db, "port": 0}], namespace))
    url = rig.until(lambda: re.search(r"http://127\.0\.0\.1:\d+", processes.output(f"{namespace}/web_node")))[0]

    def call(path, form=None):
        body = form and json.dumps(form).encode()
        with urllib.request.urlopen(
            urllib.request.Request(url + path, body, {"Content-Type": "application/json"})
        ) as reply:
            return reply.read().decode()

    rig.see(time.time() - 5, Detection("cup", ON_THE_DESK))
    rig.until(lambda: "cup-1" in call("/api/state"))
    call("/api/edit/edit", {"object": "cup-1", "name": "my mug"})
    assert [belief.object for belief in rig.memory.where("cup")] == ["my mug"]
