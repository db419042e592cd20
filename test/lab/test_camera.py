import math

import pytest

from emem_ros.lab.camera import NoisyCamera
from emem_ros.lab.home import generate_home
from emem_ros.lab.script import Script
from emem_ros.lab.snapshot import BenchMemory


@pytest.fixture
def script():
    return Script(generate_home(0), "camera")


def test_it_misses_misnames_invents_and_misplaces(script):
    cup = script.add("cup", "desk")
    at, camera, views = script.world.lying[cup].position, NoisyCamera(script.world, "noise"), []
    for t in range(500):
        camera.relocalize()
        views.append(camera.view(t, script.gaze_at("desk")))

    def is_the_cup(seen):
        return seen.embedding.vector @ cup.appearance > 0.8

    found = [
        seen for view in views for seen in view.detections if math.dist(seen.position, at) < 0.3 and is_the_cup(seen)
    ]
    assert len(found) / 500 == pytest.approx(cup.recall, abs=0.05)
    assert 8 < sum(seen.label != "cup" for seen in found) < 40
    assert 25 < sum(len(view.detections) for view in views) - len(found) < 75
    assert 0.08 < sum(math.dist(seen.position, at) for seen in found) / len(found) < 0.16


def test_a_shut_container_and_a_wall_show_nothing(script):
    cup = script.add("cup", "locker")
    assert not any(script.gaze_at(place).things for place in script.home.furniture)
    script.world.open.add("locker")
    assert script.gaze_at("locker").things == [cup]
    assert not any(script.gaze_at(place).things for place in script.outside("locker"))


def test_its_depth_lets_the_memory_prove_an_absence(script):
    cup, bottle = script.add("cup", "desk"), script.add("bottle", "bench")
    script.world.set_down(cup, "desk", *script.home.furniture["desk"].box.center[:2])
    script.visit("desk", looks=8)
    script.visit("bench", looks=8)
    del script.world.lying[cup]
    script.idle()
    script.visit("desk", looks=8)
    memory = BenchMemory.knowing(script.home.places)
    memory.play(record for step in script.steps for record in step.records)
    assert [belief.status for belief in memory.where("cup")] == ["missing"]
    assert math.dist(memory.where("bottle")[0].position, script.world.lying[bottle].position) < 0.3  # the localiser's
