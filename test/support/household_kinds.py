"""Model-labelled groups of things that a home keeps together, and a measure of how well rules carry over in them.

PYTHONPATH=test python -m support.household_kinds
"""

# ruff: noqa: E501

import random
from collections import Counter

from emem_ros.language.similarity import listed_as
from emem_ros.memory.episodic.rules import where_to_put
from emem_ros.model.records import Correction

GROUPS = {
    "cutlery": "fork, spoon, spork, steak knife, skewer, potato masher, zester, garlic press, 汤匙, 筷子, 漏勺, 刨丝刀, 夹子, cake server",
    "dishes": "plate, bowl, ramekin, tureen, gravy boat, stein, champagne flute, eggcup, 盘子, 茶盏, 酒盅, 汤盆, chalice, demitasse",
    "fruit": "apple, banana, apricot, papaya, nectarine, pomegranate, grapefruit, lychee, 柚子, 石榴, 荔枝, 柿子, fig, guava, raspberry, lime",
    "vegetables": "carrot, onion, zucchini, eggplant, celery, radish, leek, cauliflower, 茄子, 芹菜, 南瓜, 萝卜, asparagus, kale",
    "dairy and meat": "milk, ham, cheddar, mozzarella, kefir, salami, lamb chop, turkey breast, 羊肉, 排骨, 虾, 鸭肉, shrimp, margarine",
    "snacks": "cookie, chips, pretzel, popcorn, granola bar, waffle, croissant, brownie, 瓜子, 月饼, 棒棒糖, 爆米花, toffee, marshmallow",
    "spices": "salt, pepper, oregano, paprika, cumin, nutmeg, turmeric, basil, 花椒, 八角, 味精, 辣椒粉, thyme, curry powder",
    "drinks": "beer, juice, whisky, vodka, lemonade, champagne, cider, rum, 白兰地, 雪碧, 香槟, 威士忌, gin, smoothie",
    "clothes": "shirt, sock, blazer, leggings, vest, gown, overalls, parka, 背心, 西装, 旗袍, 羽绒服, tuxedo, bathrobe",
    "shoes": "boot, sneaker, loafer, flip flops, clogs, moccasin, stiletto, wellingtons, 皮鞋, 雨靴, 人字拖, 布鞋, cleats, galoshes",
    "jewellery": "ring, necklace, brooch, pendant, anklet, cufflinks, tiara, locket, 胸针, 吊坠, 耳钉, 玉佩, bangle, pearls",
    "electronics": "charger, mouse, webcam, hard drive, modem, microphone, smartwatch, projector, 硬盘, 摄像头, 麦克风, 投影仪, dongle, trackpad",
    "stationery": "pen, eraser, sharpener, protractor, sticky notes, hole punch, thumbtack, chalk, 便利贴, 圆规, 修正液, 墨水, staples, clipboard",
    "reading": "book, magazine, encyclopedia, biography, thesaurus, anthology, almanac, memoir, 诗集, 百科全书, 传记, 期刊, guidebook, hardcover",
    "toiletries": "shampoo, toothbrush, mouthwash, aftershave, shaving foam, loofah, cotton swabs, face wash, 洗面奶, 漱口水, 棉签, 洗手液, eyeliner, lip balm",
    "medicine": "aspirin, bandage, paracetamol, antibiotics, gauze, ointment, eye drops, syringe, 感冒药, 纱布, 抗生素, 胶囊, antihistamine, insulin",
    "tools": "hammer, wrench, hacksaw, crowbar, spirit level, clamp, sander, axe, 斧头, 锉刀, 电烙铁, 撬棍, soldering iron, ratchet",
    "cleaning": "mop, sponge, disinfectant, squeegee, scouring pad, fabric softener, stain remover, descaler, 消毒液, 洗衣粉, 鸡毛掸子, 钢丝球, scrubber, floor polish",
    "toys": "doll, lego, yo-yo, action figure, marbles, puppet, rattle, spinning top, 魔方, 木偶, 陀螺, 拨浪鼓, dominoes, rocking horse",
    "sports": "football, racket, shuttlecock, golf club, hockey stick, jump rope, kettlebell, skates, 跳绳, 杠铃, 溜冰鞋, 羽毛球, barbell, shin guards",
    "instruments": "guitar, flute, trumpet, ukulele, harmonica, cello, saxophone, tambourine, 二胡, 口琴, 小号, 萨克斯, clarinet, banjo",
    "linen": "towel, blanket, bedspread, mattress protector, tablecloth, washcloth, coverlet, bolster, 被套, 床罩, 桌布, 枕巾, eiderdown, throw",
    "sewing": "needle, thread, thimble, yarn, bobbin, pincushion, buttons, zipper, 缝衣针, 毛线, 纽扣, 拉链, crochet hook, knitting needles",
    "laboratory": "pipette, test tube, burette, microscope slide, centrifuge, beaker, reagent, microscope, 试管, 烧杯, 移液器, 显微镜, cuvette, bunsen burner",
}  # fmt: skip
TUNING, HELD_OUT = 0, 1


def words(group, half):
    return GROUPS[group].split(", ")[half::2]


def measure(embedder, half, homes=100):
    """Each home is taught 6 groups, by two corrections each, and asked about every other word of all 24 groups."""
    rng, counts = random.Random(0), {"listed": Counter(), "unlisted": Counter()}
    for _ in range(homes):
        taught = {group: rng.sample(words(group, half), 2) for group in rng.sample(sorted(GROUPS), 6)}
        corrections = [Correction(0.0, label, group, label) for group, labels in taught.items() for label in labels]
        for group in GROUPS:
            for label in set(words(group, half)) - set(taught.get(group, ())):
                answer = [option.place for option in where_to_put(label, corrections, [], embedder)[:1]]
                count = counts["listed" if listed_as(label) else "unlisted"]
                count.update(right=answer == [group], answered=bool(answer), due=group in taught)
    counts["all"] = counts["listed"] + counts["unlisted"]
    return {
        name: {"precision": count["right"] / max(count["answered"], 1), "recall": count["right"] / count["due"]}
        for name, count in counts.items()
    }


if __name__ == "__main__":
    from emem_ros.perception.text import TextEmbedder

    for model in (None, TextEmbedder()):
        for asked, figures in measure(model, HELD_OUT).items():
            print(f"embedding={model is not None}", asked, {name: round(each, 2) for name, each in figures.items()})
