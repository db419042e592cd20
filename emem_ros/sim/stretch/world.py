"""The home with physics: things stand where MuJoCo has them. Only people set a thing down by decree."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, vec3
from emem_ros.model.records import GRIPPER
from emem_ros.sim.home import Body, Home
from emem_ros.sim.mesh import Material, Mesh, bounds
from emem_ros.sim.stretch.model import STEP_S, compile_model
from emem_ros.sim.world import Spot, World

FLOOR = "floor"
_UPRIGHT_RAD = math.radians(20)
_AT_REST = 2e-3  # metres or radians a second
_DRAWN = ("link_lift", "link_arm", "link_wrist", "link_gripper")
_GREY = Material((0.25, 0.25, 0.27))


class PhysicalWorld(World):
    def __init__(self, home: Home | None = None) -> None:
        super().__init__(home)
        self.model = compile_model(self.home)
        import mujoco

        self.data, self._mujoco = mujoco.MjData(self.model), mujoco
        self._meshes = {g: self._mesh(g) for g in range(self.model.ngeom) if self._body_name(g).startswith(_DRAWN)}
        self._drawn: Floats = np.zeros(0)
        self._still_s = 0.0
        for name in self.items:
            self._set(name, self.spots[name]) if name in self.spots else self.remove(name)

    def step(self, dt_s: float, woken: bool) -> None:
        """Costs nothing once all has come to rest, until it is `woken`."""
        self._still_s = 0.0 if woken else self._still_s
        if self._still_s < 0.5:
            self._mujoco.mj_step(self.model, self.data, max(1, round(dt_s / STEP_S)))
            self._still_s = self._still_s + dt_s if np.abs(self.data.qvel).max() < _AT_REST else 0.0
            drawn = np.concatenate(
                [self.data.geom_xpos[list(self._meshes)].ravel(), self.data.qpos[-7 * len(self.items) :]]
            )
            if len(drawn) != len(self._drawn) or np.abs(drawn - self._drawn).max() > 1e-3:
                self._drawn, self.version = drawn, self.version + 1

    def forward(self) -> None:
        self._mujoco.mj_forward(self.model, self.data)
        self._still_s = 0.0

    def pose_of(self, body: str) -> Pose:
        found = self.data.body(body)
        return Pose(vec3(found.xpos), tuple(np.roll(found.xquat, -1).tolist()))

    def bodies(self) -> list[Body]:
        parts = (
            Mesh(vertices @ self.data.geom_xmat[geom].reshape(3, 3).T + self.data.geom_xpos[geom], triangles, _GREY)
            for geom, (vertices, triangles) in self._meshes.items()
        )
        return [*super().bodies(), Body("robot", None, tuple(parts), Pose())]

    def place_of(self, name: str) -> str | None:
        """The surface that it lies on, `gripper` or `floor`."""
        if (name := self.item(name).name) not in self.spots:
            return None
        if any("finger" in other for other in self._touching(name)):
            return GRIPPER
        pose = self.pose_of(name)
        lowest = min(pose.apply(mesh.vertices)[:, 2].min() for mesh in self.items[name].model)
        for support in self.supports.values():
            x, y, _ = support.pose.unapply(pose.position)
            on_it = abs(x) < support.depth_m / 2 and abs(y) < support.width_m / 2
            if on_it and abs(lowest - support.pose.position[2]) < 0.02:
                return support.name
        return FLOOR

    def items_at(self, place: str) -> list[str]:
        return [name for name in self.spots if self.place_of(name) == place]

    def stands(self, name: str) -> bool:
        """Upright, unless it is as round as a fruit, and neither held nor on the floor."""
        size, tilt = bounds(self.items[name].model).size, math.acos(min(1.0, self.pose_of(name).rotation[2, 2]))
        is_round = self.items[name].label in ("apple", "orange") or size[2] < 0.3 * min(size[:2])
        return self.place_of(name) not in (None, FLOOR, GRIPPER) and (is_round or tilt < _UPRIGHT_RAD)

    def remove(self, name: str) -> None:
        super().remove(name)
        name = self.item(name).name
        self._teleport(name, Pose(vec3(self.model.body(name).pos)))

    def _set(self, name: str, spot: Spot) -> None:
        super()._set(name, spot)
        self._teleport(name, super()._body(name).pose)

    def _body(self, name: str) -> Body:
        return Body(name, self.items[name].label, self.items[name].model, self.pose_of(name))

    def _teleport(self, name: str, pose: Pose) -> None:
        joint = self.data.joint(name)
        joint.qpos, joint.qvel = (*pose.position, *np.roll(pose.orientation, 1)), 0.0
        self.forward()

    def _touching(self, name: str) -> set[str]:
        pairs = ({self._body_name(geom) for geom in pair} for pair in self.data.contact.geom)
        return {other for pair in pairs if name in pair for other in pair - {name}}

    def _body_name(self, geom: int) -> str:
        return str(self.model.body(self.model.geom_bodyid[geom]).name)

    def _mesh(self, geom: int) -> tuple[Floats, Any]:
        model, mesh = self.model, self.model.mesh(self.model.geom_dataid[geom])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return vertices.astype(float), model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]].copy()
