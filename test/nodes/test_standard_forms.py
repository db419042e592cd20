"""What the memory node takes from the user's stack and gives to it, and edits over its services."""

import time

import numpy as np
import pytest
from moveit_msgs.msg import CollisionObject
from nav_msgs.msg import OccupancyGrid
from vision_msgs.msg import Detection3DArray

from emem_ros import Detection, Edit, Example, InputError
from emem_ros.cli.main import main
from emem_ros.io.map_file import grid_of
from emem_ros.nodes.ros.maps import grid_to_message
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.sim.home import built_in_home
from support.memory_rig import ON_THE_DESK, Rig
from support.tabletop import Tabletop, standing
from support.waiting import listen


@pytest.fixture
def rig(ros_node, namespace, processes, tmp_path):
    return Rig(ros_node, namespace, processes, tmp_path)


def test_objects_and_tops_go_out_for_moveit_nav2_and_vision_msgs(rig):
    solids, arrays = listen(rig.node, CollisionObject, "emem/collision_objects"), []
    masks = []
    rig.node.create_subscription(Detection3DArray, "emem/objects_3d", arrays.append, 10)
    rig.node.create_subscription(OccupancyGrid, "emem/keepout", masks.append, LATCHED)
    rig.start(collision_objects=True)
    rig.see(time.time(), Detection("cup", ON_THE_DESK, (0.08, 0.08, 0.1)))
    rig.until(lambda: {"cup-1", "place/Desk"} <= {each.id for each in solids} and masks and arrays[-1].detections)

    cup = next(each for each in solids if each.id == "cup-1")
    assert (cup.header.frame_id, cup.operation, cup.pose.position.y) == ("map", CollisionObject.ADD, 0.1)
    assert list(cup.primitives[0].dimensions) == [0.08, 0.08, 0.1]
    [detection] = arrays[-1].detections
    assert (detection.id, detection.results[0].hypothesis.class_id, detection.bbox.size.z) == ("cup-1", "cup", 0.1)
    mask = grid_of(masks[-1])
    under = mask.center_of(*np.nonzero(mask.cells == 100))
    assert [*under.min(axis=0), *under.max(axis=0)] == pytest.approx([1.4, -0.3, 2.6, 0.3], abs=0.04)

    rig.memory.edit(Edit(rig.memory.now(), "gone", ("cup-1",)))
    rig.until(lambda: (solids[-1].id, solids[-1].operation) == ("cup-1", CollisionObject.REMOVE))


def test_the_rooms_come_from_the_map(rig):
    rig.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid_to_message(built_in_home().grid, 0.0, "map"))
    rig.start()
    rig.until(lambda: sum(status.place.kind == "room" for status in rig.memory.places()) == 3)


def test_edits_go_through_the_node_that_holds_the_store(rig, capsys):
    rig.start()
    rig.see(time.time() - 5, Detection("cup", ON_THE_DESK))
    rig.until(lambda: rig.memory.where("cup"))
    assert main(["edit", "cup-1", "--name", "my mug", "--db", str(rig.db)]) == 0
    assert rig.memory.where(instance="cup-1")[0].object == "my mug"
    with pytest.raises(InputError, match="Did you mean 'my mug'"):
        rig.memory.edit(Edit(rig.memory.now(), "dismiss", ("my mog",)))
    with pytest.raises(InputError, match="not a JPEG"):
        rig.memory.show(Example(rig.memory.now(), "pills", b"text"))
    assert rig.memory.undo().summary == "Undone: cup-1 is now called my mug."


def test_what_is_shown_to_the_camera_is_found_by_that_name(rig):
    rig.start(image_text_model="google/siglip-base-patch16-224")
    table = Tabletop({"cup": standing(1.5, -0.4)}, pictures=True)
    table.clutter.append(standing(1.5, 0.0, (0.06, 0.2, 0.1), color=(20, 160, 40), round=False))
    table.labels = frozenset({"cup", "person"})

    def publish():
        table.t = time.time()
        rig.views.publish(view_to_message(table.view(unnamed=True)))

    rig.node.create_timer(1.0, publish)
    assert main(["show", "my", "pills", "--db", str(rig.db), "--namespace", rig.namespace]) == 0
    [found] = rig.until(lambda: rig.memory.search("where are my pills?"))
    assert found.position == pytest.approx((1.5, 0.0, 0.8), abs=0.06)
    assert found.object in [belief.object for belief in rig.memory.objects()]
