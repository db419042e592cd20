"""What lies about in the generated homes."""

from __future__ import annotations

import random
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats, Vec3

FLAT: Vec3 = (0.15, 0.07, 0.02)
LONG: Vec3 = (0.17, 0.07, 0.06)
SMALL: Vec3 = (0.08, 0.08, 0.08)
TALL: Vec3 = (0.07, 0.07, 0.16)

KINDS: dict[str, dict[str, Vec3]] = {  # a household keeps the things of one kind together
    "cutlery": {"fork": FLAT, "knife": FLAT, "spoon": FLAT, "chopsticks": FLAT, "teaspoon": FLAT},
    "fruit": {"apple": SMALL, "banana": LONG, "pear": SMALL, "peach": SMALL, "apricot": SMALL, "papaya": LONG},
    "vegetables": {"carrot": LONG, "onion": SMALL, "potato": SMALL, "leek": LONG, "turnip": SMALL},
    "toiletries": {"toothbrush": FLAT, "soap": SMALL, "shampoo": TALL, "razor": FLAT, "mouthwash": TALL},
    "stationery": {"pen": FLAT, "pencil": FLAT, "stapler": LONG, "eraser": FLAT, "ruler": FLAT, "hole punch": SMALL},
    "tools": {"hammer": LONG, "screwdriver": FLAT, "wrench": FLAT, "pliers": FLAT, "trowel": LONG},
    "clothes": {"sock": LONG, "shirt": LONG, "sweater": LONG, "shorts": LONG, "vest": LONG},
    "toys": {"doll": TALL, "teddy bear": TALL, "toy car": LONG, "yo-yo": SMALL, "puzzle": LONG},
    "cosmetics": {"lipstick": SMALL, "perfume": TALL, "mascara": FLAT, "nail polish": SMALL, "eyeliner": FLAT},
    "reading": {"book": LONG, "magazine": FLAT, "newspaper": FLAT, "comic": FLAT, "atlas": LONG},
}
BELONGINGS: dict[str, Vec3] = {  # what people ask for
    **dict.fromkeys(("cell phone", "remote", "wallet", "keys", "glasses", "notebook", "scissors"), FLAT),
    **dict.fromkeys(("cup", "bowl", "mouse", "camera", "headphones", "hat", "clock", "charger"), SMALL),
    **dict.fromkeys(("bottle", "vase", "candle", "speaker", "jar"), TALL),
    **dict.fromkeys(("umbrella", "towel", "sponge", "scarf"), LONG),
}
SIZES = BELONGINGS | {label: size for kind in KINDS.values() for label, size in kind.items()}
LABELS = frozenset(SIZES)
COLORS = ("red", "yellow", "green", "blue", "purple", "brown", "black", "white")
APPEARANCE_SIZE = 24


@dataclass(frozen=True, eq=False)
class Thing:
    label: str
    color: str
    size: Vec3
    recall: float  # some things are harder to detect than others
    appearance: Floats  # a unit vector

    @property
    def words(self) -> str:
        return f"{self.color} {self.label}"


def make_thing(rng: random.Random, label: str, color: str | None = None) -> Thing:
    appearance = np.array([rng.gauss(0, 1) for _ in range(APPEARANCE_SIZE)])
    appearance /= np.linalg.norm(appearance)
    return Thing(label, color or rng.choice(COLORS), SIZES[label], rng.uniform(0.8, 0.98), appearance)
