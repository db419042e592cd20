"""Sets up a scene for `sim:=isaac`. NOT RUN: it is written against Isaac Sim 6's source, which needs an RTX GPU.

Run it with Isaac Sim's own Python: `./python.sh isaac_scene.py`. It opens NVIDIA's warehouse with a Nova Carter, which
brings /clock, odometry, a lidar and cmd_vel, and adds an RGB-D camera and a low table with things to remember.
"""

from __future__ import annotations

import argparse
from typing import Any

WAREHOUSE = "/Isaac/Samples/ROS2/Scenario/carter_warehouse_navigation.usd"
CHASSIS = "/World/Nova_Carter_ROS/chassis_link"
CAMERA = f"{CHASSIS}/emem_camera"
CAMERA_FRAME = "sim_camera"
CAMERA_IN_BASE = (0.2, 0.0, 0.35)
OPTICAL_IN_BASE_XYZW = (-0.5, 0.5, -0.5, 0.5)  # ROS: z forward, y down
USD_CAMERA_IN_BASE_XYZW = (0.5, -0.5, -0.5, 0.5)  # USD: -z forward, y up
WIDTH, HEIGHT, FOCAL_LENGTH, APERTURE = 640, 480, 18.0, 20.8  # 60 degrees across
SKIPPED_FRAMES = 11  # of every 12, at 60 a second
TOPICS = {"rgb": "rgb", "depth": "depth", "info": "camera_info"}
TABLE_AHEAD_M, TABLE_SIZE = 2.0, (0.5, 1.0, 0.2)
THINGS = {"006_mustard_bottle": (-0.25, 0.096), "011_banana": (0.25, 0.02)}  # to the left, and half its height


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--headless", action="store_true")
    headless = parser.parse_known_args()[0].headless

    from isaacsim import SimulationApp

    app = SimulationApp({"headless": headless})  # Isaac's other modules exist only from here on
    import omni.usd
    from isaacsim.core.experimental.utils.app import enable_extension, play
    from isaacsim.core.experimental.utils.stage import is_stage_loading
    from isaacsim.core.simulation_manager import SimulationManager
    from isaacsim.storage.native import get_assets_root_path

    enable_extension("isaacsim.ros2.bridge")
    app.update()
    if (assets := get_assets_root_path()) is None:
        raise SystemExit("Isaac Sim cannot reach its assets")
    omni.usd.get_context().open_stage(assets + WAREHOUSE)
    for _ in range(2):  # until then it does not report that it is loading
        app.update()
    while is_stage_loading():
        app.update()
    stage = omni.usd.get_context().get_stage()
    if not stage.GetPrimAtPath(CHASSIS):
        raise SystemExit(f"this version's warehouse has no {CHASSIS}: set CHASSIS to the robot's base link")

    add_camera(stage)
    add_table(stage, assets)
    publish_camera()
    keep_the_clock_running(stage)
    SimulationManager.setup_simulation(dt=1 / 60)
    play()
    while app.is_running():
        app.update()
    app.close()


def add_camera(stage: Any) -> None:
    from pxr import Gf, UsdGeom

    camera = UsdGeom.Camera.Define(stage, CAMERA)
    x, y, z, w = USD_CAMERA_IN_BASE_XYZW
    camera.AddTranslateOp().Set(Gf.Vec3d(*CAMERA_IN_BASE))
    camera.AddOrientOp().Set(Gf.Quatf(w, x, y, z))
    camera.CreateFocalLengthAttr(FOCAL_LENGTH)
    camera.CreateHorizontalApertureAttr(APERTURE)
    camera.CreateVerticalApertureAttr(APERTURE * HEIGHT / WIDTH)
    camera.CreateClippingRangeAttr(Gf.Vec2f(0.1, 20.0))


def add_table(stage: Any, assets: str) -> None:
    """In front of the robot, and low enough for its camera to see the top."""
    from pxr import Gf, UsdGeom, UsdPhysics

    ahead = Gf.Matrix4d().SetTranslate(Gf.Vec3d(TABLE_AHEAD_M, 0, 0))
    robot_in_world = UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(CHASSIS))
    UsdGeom.Xform.Define(stage, "/World/emem").AddTransformOp().Set(ahead * robot_in_world)
    table = UsdGeom.Cube.Define(stage, "/World/emem/table")
    table.CreateSizeAttr(1.0)
    table.AddTranslateOp().Set(Gf.Vec3d(0, 0, TABLE_SIZE[2] / 2))
    table.AddScaleOp().Set(Gf.Vec3f(*TABLE_SIZE))
    UsdPhysics.CollisionAPI.Apply(table.GetPrim())
    for name, (left_m, up_m) in THINGS.items():
        thing = UsdGeom.Xform.Define(stage, f"/World/emem/{name.partition('_')[2]}")
        thing.AddTranslateOp().Set(Gf.Vec3d(0, left_m, TABLE_SIZE[2] + up_m))
        thing.AddRotateXOp().Set(-90.0)  # these models stand on their +y side
        model = stage.DefinePrim(thing.GetPath().AppendChild("model"))
        model.GetReferences().AddReference(f"{assets}/Isaac/Props/YCB/Axis_Aligned/{name}.usd")


def publish_camera() -> None:
    import omni.graph.core as og
    import usdrt.Sdf

    nodes = {
        "tick": "omni.graph.action.OnPlaybackTick",
        "time": "isaacsim.core.nodes.IsaacReadSimulationTime",
        "render": "isaacsim.core.nodes.IsaacCreateRenderProduct",
        "mount": "isaacsim.ros2.bridge.ROS2PublishRawTransformTree",
        "rgb": "isaacsim.ros2.bridge.ROS2CameraHelper",
        "depth": "isaacsim.ros2.bridge.ROS2CameraHelper",
        "info": "isaacsim.ros2.bridge.ROS2CameraInfoHelper",
    }
    inputs: dict[str, dict[str, Any]] = {
        "render": {"cameraPrim": [usdrt.Sdf.Path(CAMERA)], "width": WIDTH, "height": HEIGHT},
        "mount": {"parentFrameId": "base_link", "childFrameId": CAMERA_FRAME, "topicName": "tf_static"},
    }
    inputs["mount"] |= {"staticPublisher": True, "translation": CAMERA_IN_BASE, "rotation": OPTICAL_IN_BASE_XYZW}
    wires = [("tick", "tick", "render", "execIn"), ("tick", "tick", "mount", "execIn")]
    wires.append(("time", "simulationTime", "mount", "timeStamp"))
    for node, topic in TOPICS.items():
        inputs[node] = {"frameId": CAMERA_FRAME, "topicName": topic, "frameSkipCount": SKIPPED_FRAMES}
        inputs[node] |= {} if node == "info" else {"type": node}
        wires += [("render", "execOut", node, "execIn"), ("render", "renderProductPath", node, "renderProductPath")]

    keys = og.Controller.Keys
    edits = {
        keys.CREATE_NODES: list(nodes.items()),
        keys.CONNECT: [(f"{source}.outputs:{out}", f"{sink}.inputs:{into}") for source, out, sink, into in wires],
        keys.SET_VALUES: [(f"{node}.inputs:{name}", value) for node in inputs for name, value in inputs[node].items()],
    }
    og.Controller.edit({"graph_path": "/World/emem_camera_graph", "evaluator_name": "execution"}, edits)


def keep_the_clock_running(stage: Any) -> None:
    """Stop would set it back to zero. The clock and every stamp have to agree, so the warehouse's nodes change too."""
    import omni.graph.core as og

    for prim in stage.Traverse():
        for name in ("inputs:resetOnStop", "inputs:resetSimulationTimeOnStop"):
            if prim.HasAttribute(name):
                og.Controller.attribute(f"{prim.GetPath()}.{name}").set(False)


if __name__ == "__main__":
    main()
