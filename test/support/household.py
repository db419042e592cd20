"""A log with a little of everything that a store holds, and questions about it."""

import random

START, HOUR = 1767571200.0, 3600.0  # a Monday, at midnight
PLACES = {"desk": (2, 0), "sink": (5, 3), "sofa": (-1, 4)}


def lines(days, seed=0, first_day=0):
    rng = random.Random(seed)
    for name, (x, y) in PLACES.items():
        yield {"type": "place", "name": name, "center": [x, y, 0.73], "size": [1.2, 0.6, 0.04], "room": "home"}
    for day in range(first_day, first_day + days):
        midnight = START + 24 * HOUR * day
        for hour in (7, 11, 15, 20):
            at = {"cup": "sink" if hour > 12 else "desk", "book": rng.choice(list(PLACES)), "手机": "sofa"}
            for minute, (place, (x, y)) in enumerate(PLACES.items()):
                found = [
                    {"label": label, "position": [x + 0.2 * number, y, 0.8], "caption": f"a red {label}"}
                    for number, label in enumerate(at)
                    if at[label] == place
                ]
                t = midnight + hour * HOUR + 60 * minute
                yield {"type": "view", "t": t, "source": "head", "inspected": [place], "detections": found}
        t = midnight + 21 * HOUR
        yield {
            "type": "view",
            "t": t,
            "detections": [{"label": "ball", "position": [day % 2, -2, 0.1], "instance": "7"}],
        }
        yield {"type": "told", "t": t + 1, "label": "keys", "place": rng.choice(list(PLACES))}
        yield {"type": "event", "t": t + 2, "action": "open", "result": "failed", "target": "left drawer"}
        if day < 2:
            yield {"type": "correction", "t": t + 3, "label": ("knife", "spoon")[day], "belongs_in": "tray"}


def questions(days):
    t = START + 24 * HOUR * days + 2 * HOUR
    asks = [{"ask": "where", "label": label} for label in ("cup", "book", "手机", "keys", "ball")]
    asks += [{"ask": "where_was", "label": "book", "at": t - 12 * HOUR}, {"ask": "what_is_at", "place": "home"}]
    asks += [{"ask": "where_to_put", "label": "knife"}, {"ask": "search", "text": "red cup"}]
    return [{"type": "query", "id": number, "t": t, **ask} for number, ask in enumerate(asks)]
