"""The MuJoCo model: Stretch 3 from Hello Robot's URDF, in a home. Each mesh collides as its convex hull.

The base slides and turns on three planar joints, so wheels do not slip. Every joint is a servo of limited force.
"""

from __future__ import annotations

import importlib.util
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from emem_ros.common.errors import EmemError
from emem_ros.manipulation.driver import ARM, LIFT, PAN, PITCH, ROLL, TILT, YAW
from emem_ros.sim.home import Home
from emem_ros.sim.mesh import Model

STEP_S = 0.004
BASE = ("base_x", "base_y", "base_yaw")
FINGERS = ("joint_gripper_finger_left", "joint_gripper_finger_right")
TELESCOPE = tuple(f"joint_arm_l{number}" for number in (3, 2, 1, 0))
CAMERA = "camera_color_optical_frame"
_URDF = "SE3/stretch_description_SE3_eoa_wrist_dw3_tool_sg3.urdf"
_SERVOS = {  # stiffness, damping and the most force, in SI units
    **dict.fromkeys(BASE[:2], (6000.0, 800.0, 150.0)),
    BASE[2]: (400.0, 50.0, 25.0),
    LIFT: (12000.0, 500.0, 70.0),
    ARM: (4000.0, 200.0, 40.0),
    **dict.fromkeys((YAW, PITCH, ROLL), (150.0, 4.0, 6.0)),
    **dict.fromkeys((PAN, TILT), (30.0, 1.0, 2.0)),
    FINGERS[0]: (20.0, 0.6, 5.0),  # for both: 14 N at each tip
}
_DENSITY = 300.0  # kg/m³ of a hull: a cup of 330 g
_ROBOT, _HOME, _ITEM = 1, 2, 4  # who collides with whom: the robot not with itself, nor with the floor


def compile_model(home: Home) -> Any:
    if not (importlib.util.find_spec("mujoco") and (package := importlib.util.find_spec("stretch_urdf"))):
        raise EmemError("Stretch's simulator needs the `stretch` extra: pip install -r requirements/stretch.txt")
    import mujoco

    spec = mujoco.MjSpec.from_string(_urdf(Path(package.origin or "").parent / _URDF))
    option = spec.option
    option.timestep, option.integrator = STEP_S, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone, option.impratio, option.noslip_iterations = mujoco.mjtCone.mjCONE_ELLIPTIC, 20.0, 2
    _motorise(mujoco, spec)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), contype=0, conaffinity=_ITEM)
    for body in home.obstacles:
        _add_hulls(mujoco, spec, spec.worldbody, tuple(mesh.moved(body.pose) for mesh in body.model), _HOME, 0)
    for number, item in enumerate(home.items):
        body = spec.worldbody.add_body(name=item.name, pos=(-5.0 - number, 0.0, 0.0))  # outside, until it is put
        body.add_freejoint(name=item.name)
        _add_hulls(mujoco, spec, body, item.model, _ITEM, _ROBOT | _HOME | _ITEM, whole=len(item.model) > 10)
    return spec.compile()


def _urdf(path: Path) -> str:
    """The file gives the fingers no range, and some fixed links no mass."""
    robot = ElementTree.parse(path).getroot()
    options = {"meshdir": str(path.parent / "meshes"), "strippath": "true", "discardvisual": "true"}
    options |= {"fusestatic": "false", "balanceinertia": "true", "boundmass": "0.001", "boundinertia": "1e-7"}
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", options)
    for joint in robot.findall("joint"):
        if joint.get("name") in FINGERS and (limit := joint.find("limit")) is not None:
            limit.attrib |= {"lower": "-0.05", "upper": "0.6"}
        elif joint.get("type") == "continuous":
            joint.set("type", "fixed")
    return ElementTree.tostring(robot, "unicode")


def _motorise(mujoco: Any, spec: Any) -> None:
    kinds = mujoco.mjtJoint
    for name, kind, axis in zip(
        BASE, (kinds.mjJNT_SLIDE, kinds.mjJNT_SLIDE, kinds.mjJNT_HINGE), np.eye(3), strict=True
    ):
        spec.body("base_link").add_joint(name=name, type=kind, axis=axis)
    for body in spec.bodies:
        body.gravcomp = 1.0  # as the lift's counterweight and the servos' feed-forward do
    for joint in spec.joints:
        joint.armature, joint.actfrclimited = 0.01, mujoco.mjtLimited.mjLIMITED_FALSE
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ROBOT, _HOME
        if "fingertip" in geom.parent.name:  # rubber cups
            geom.condim, geom.friction, geom.priority = 4, (1.2, 0.015, 0.0), 1
    for leader, *followers in (TELESCOPE, FINGERS):
        for follower in followers:
            equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
            equality.data[:5], equality.solref, equality.solimp[:2] = (0, 1, 0, 0, 0), (2 * STEP_S, 1), (0.99, 0.999)
    tendon = spec.add_tendon(name=ARM)
    for name in TELESCOPE:
        tendon.wrap_joint(name, 1.0)
    for name, (stiffness, damping, force) in _SERVOS.items():
        kind = mujoco.mjtTrn.mjTRN_TENDON if name == ARM else mujoco.mjtTrn.mjTRN_JOINT
        servo = spec.add_actuator(name=name, target=name, trntype=kind, forcerange=(-force, force))
        servo.set_to_position(kp=stiffness, kv=damping)


def _add_hulls(mujoco: Any, spec: Any, body: Any, model: Model, kind: int, meets: int, whole: bool = False) -> None:
    parts = [mesh.vertices for mesh in model]
    for number, vertices in enumerate([np.concatenate(parts)] if whole else parts):
        mesh = spec.add_mesh(name=f"hull {len(spec.meshes)}", uservert=vertices.ravel(), maxhullvert=200)
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=mesh.name, contype=kind, conaffinity=meets)
        geom.density, geom.condim, geom.friction = _DENSITY if number == 0 else 1.0, 6, (0.7, 0.005, 0.003)
