import pytest

from emem_ros.model.failures import Failure

REASONS = {
    Failure.LOCKED: ["locked", "It's LOCKED.", "the top drawer is stuck", "open failed: drawer locked", "抽屉锁住了"],
    Failure.CLOSED: ["door_closed", "it is closed", "关着"],
    Failure.FULL: ["Full!", "no free space left", "no room in the drawer", "抽屉满了", "full (3 items)"],
    Failure.NOT_THERE: [
        *("not there", "NOT_FOUND", "object not found", "the cup is gone", "no object", "it isn't there"),
        *("I can't find it", "the drawer is empty", "没找到", "找不到物体"),
    ],
    Failure.OUT_OF_REACH: ["out of reach", "OUT_OF_REACH", "the cup is out of reach"],
    Failure.ROBOT: ["robot: locked", "Robot:not there"],
    Failure.UNSTATED: [None, "", "  "],
    Failure.OTHER: [
        *("IK solution not found", "gripper is not empty", "the gripper is empty", "the goal was aborted", "not full"),
        *("the arm is stuck", "joint locked", "gripper closed", "the queue is full", "my hands are full", "not locked"),
        *("missing transform", "gripper: empty", "planning failed, not found", "connection closed", "机械臂卡住了"),
        *("out of disk space", "no solution", "找不到逆解"),
    ],
}


@pytest.mark.parametrize(("failure", "reason"), [(f, reason) for f, reasons in REASONS.items() for reason in reasons])
def test_a_reason_counts_only_where_it_speaks_of_the_object_or_the_place(failure, reason):
    assert Failure.read(reason, "cup", "Top_Drawer") is failure
