"""The built-in home as a Gazebo world: `worlds/home.sdf`, with the robot and a model for every body added."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from emem_ros.common.resources import resource
from emem_ros.geometry.pose import Floats, Pose
from emem_ros.sim.home import WALL_HEIGHT_M, Body
from emem_ros.sim.mesh import Mesh, bounds
from emem_ros.sim.world import World

AWAY = Pose((0.0, 0.0, -5.0))  # under the floor, where things wait that are not in the home
SHARP_EDGE_COS = math.cos(math.radians(40))
GAMMA = 2.2  # Gazebo takes linear colours


def model_name(name: str) -> str:
    return name.replace(" ", "_")


def movable_poses(world: World) -> dict[str, Pose]:
    """Where each model that can move is now, by its name in Gazebo."""
    poses = dict.fromkeys(world.items, AWAY) | {body.name: body.pose for body in world.movables()}
    return {model_name(name): pose for name, pose in poses.items()}


def write_world(world: World, folder: Path, image_width: int = 640, real_time_factor: float = 1.0) -> Path:
    """Writes the world and its meshes into `folder`, and returns the file for `gz sim`."""
    sdf, robot = (ElementTree.parse(resource(f"worlds/{name}.sdf")).getroot() for name in ("home", "robot"))
    sdf.findall(".//real_time_factor")[0].text = str(real_time_factor)
    robot.findall(".//image/width")[0].text = str(image_width)
    robot.findall(".//image/height")[0].text = str(image_width * 3 // 4)
    _add(robot[0], pose=_pose(world.home.dock))

    away = [Body(item.name, item.label, item.model, AWAY) for item in world.items.values()]
    bodies = {body.name: body for body in (*away, *world.bodies())}
    sdf[0].extend([robot[0], *(_model(body, folder, body in world.home.obstacles) for body in bodies.values())])
    ElementTree.ElementTree(sdf).write(folder / "home.sdf")
    return folder / "home.sdf"


def _model(body: Body, folder: Path, solid: bool) -> Element:
    name = model_name(body.name)
    model = _add(Element("model", name=name), static="true", pose=_pose(body.pose))
    link = SubElement(model, "link", name="body")
    if solid:
        box = bounds(body.model)
        collision = _add(SubElement(link, "collision", name="bounds"), pose=_pose(box.pose))
        _add(SubElement(SubElement(collision, "geometry"), "box"), size=_numbers(box.size))
        _add(SubElement(SubElement(collision, "surface"), "contact"), collide_bitmask="2")  # the tyres have 1
    shadows = str(body.box.top < WALL_HEIGHT_M - 0.01).lower()  # the lights are indoors
    for index, material in enumerate(dict.fromkeys(mesh.material for mesh in body.model)):
        path = folder / f"{name}_{index}.obj"
        _write_obj(path, [mesh for mesh in body.model if mesh.material == material])
        visual = _add(SubElement(link, "visual", name=f"part_{index}"), cast_shadows=shadows)
        _add(SubElement(SubElement(visual, "geometry"), "mesh"), uri=str(path))
        color = _numbers([*(channel**GAMMA for channel in material.color), 1])
        _add(
            SubElement(visual, "material"), ambient=color, diffuse=color, specular=_numbers([material.shine] * 3 + [1])
        )
    return model


def _write_obj(path: Path, meshes: list[Mesh]) -> None:
    corners = np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes]).reshape(-1, 3)
    normals = np.concatenate([_corner_normals(mesh) for mesh in meshes]).reshape(-1, 3)
    faces = np.arange(1, len(corners) + 1).repeat(2).reshape(-1, 6)
    with path.open("w") as file:
        np.savetxt(file, corners, "v %.5f %.5f %.5f")
        np.savetxt(file, normals, "vn %.4f %.4f %.4f")
        np.savetxt(file, faces, "f %d//%d %d//%d %d//%d")


def _corner_normals(mesh: Mesh) -> Floats:
    """Shape (triangles, 3, 3): smooth over curved surfaces, and sharp along edges."""
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    flat = _unit(np.cross(b - a, c - a))[:, None]
    around = np.zeros(mesh.vertices.shape)
    np.add.at(around, mesh.triangles, flat)
    smooth = _unit(around)[mesh.triangles]
    is_curved = ((smooth * flat).sum(axis=-1) > SHARP_EDGE_COS).all(axis=-1)
    return np.where(is_curved[:, None, None], smooth, flat)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def _add(parent: Element, **children: str) -> Element:
    for tag, text in children.items():
        SubElement(parent, tag).text = text
    return parent


def _pose(pose: Pose) -> str:
    return _numbers([*pose.position, 0, 0, pose.yaw])


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.5g}" for value in values)
