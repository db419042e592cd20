from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.nodes.memory.client import RemoteMemory
from support.mcp_client import talk
from support.waiting import wait_until


def test_a_node_may_start_and_stop_under_the_server_and_takes_its_writes(tmp_path, processes, namespace, ros_node):
    db, memory = tmp_path / "home.db", RemoteMemory(ros_node)
    node = NodeSpec("memory_node", [{"db": db}], namespace)

    async def conversation(_client, call):
        assert await call("where", label="cup") == {"objects": []}
        processes.start(node)
        wait_until(memory.is_ready, "the memory node", processes=processes)
        for label in ("cup", "bowl"):
            assert (await call("told", label=label, place="desk"))["objects"][0]["status"] == "fresh"
        assert memory.where("cup")[0].place == "desk"
        assert len((await call("what_is_at", place="desk"))["objects"]) == 2
        processes.stop(node.key)
        assert (await call("forget", label="cup"))["forgotten"]

    talk(db, conversation)
