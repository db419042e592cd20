from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Pose
from emem_ros.planning.human import Question
from emem_ros.sim.people import Chore, Habit, People, Resident
from emem_ros.sim.world import World


def test_on_most_days_the_red_cup_is_on_the_desk_at_noon_and_on_the_counter_at_night():
    world = World()
    people, noons, nights, actions = People(world, 0.0), [], [], set()
    for day in range(20):
        for hour, places in ((12, noons), (23.5, nights)):
            actions |= {chore.action for chore in people.live_until(day * DAY + hour * HOUR)}
            places.append(world.place_of("red cup"))
    assert noons.count("desk") >= 15 and nights.count("counter") >= 15
    assert actions == {"move", "hide", "remove"}


def test_a_chore_waits_until_the_robot_looks_away():
    world = World()
    people = People(world, 0.0, [Habit(10, Chore("move", "red cup", "desk"), 1.0)])
    watching, away = (Pose.looking_at((1.6, 4, 1.2), (x, 4, 0.7)) for x in (0.4, 2.8))
    alone = People(World(), 0.0, [Habit(10, Chore("move", "red cup", "desk"), 1.0)])
    due = next(t for t in range(0, int(DAY), 60) if alone.live_until(t))
    assert people.live_until(due, watching) == []
    assert people.live_until(due + 1, away) and world.place_of("red cup") == "desk"


def test_a_resident_says_where_a_thing_truly_is():
    world = World()
    world.put("bottle", "left drawer")
    assert Resident(world).ask(Question("where", "?", "bottle")).poll().reply == "It is in the left drawer."
