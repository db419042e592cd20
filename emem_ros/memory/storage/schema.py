"""The store's tables. A change here needs a step in `migration`, and a new FORMAT if this one has been released.

So does renaming or dropping a field of `Track`, `KnownPlace`, `Source` or the learner's records, all stored by name.
"""

import re

FORMAT = 2
APPLICATION_ID = 0x454D454D  # "EMEM"

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE things (
    name TEXT PRIMARY KEY, label TEXT NOT NULL, confirmed INTEGER NOT NULL, missing INTEGER NOT NULL, place TEXT,
    cell_x INTEGER, cell_y INTEGER, due REAL, state TEXT NOT NULL, appearance BLOB,
    color TEXT, caption TEXT, doubted INTEGER, last_seen REAL);
CREATE INDEX things_by_age ON things (label, doubted, last_seen) WHERE confirmed;
CREATE INDEX things_by_words ON things (caption, color, label) WHERE caption NOTNULL OR color NOTNULL;
CREATE INDEX things_by_label ON things (label, confirmed, missing);
CREATE INDEX things_by_place ON things (place);
CREATE INDEX things_by_cell ON things (cell_x, cell_y, name);
CREATE INDEX things_by_due ON things (due);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY, object TEXT NOT NULL, kind TEXT NOT NULL, t REAL NOT NULL, until REAL NOT NULL,
    count INTEGER NOT NULL, site TEXT NOT NULL, place TEXT, x REAL, y REAL, z REAL, source TEXT NOT NULL,
    detail TEXT NOT NULL);
CREATE INDEX sightings_by_object ON sightings (object, t);
CREATE INDEX sightings_by_place ON sightings (place, object) WHERE place NOTNULL;
CREATE TABLE journal (
    id INTEGER PRIMARY KEY, t REAL NOT NULL, kind TEXT NOT NULL, object TEXT NOT NULL, label TEXT NOT NULL, place TEXT,
    position TEXT, from_place TEXT, from_position TEXT);
CREATE INDEX journal_by_time ON journal (t);
CREATE INDEX journal_by_object ON journal (object, t);
CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT NOT NULL, subject TEXT, place TEXT);
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT, change INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    watch TEXT NOT NULL, sentence TEXT NOT NULL);
CREATE INDEX notices_by_change ON notices (change);
CREATE TABLE visitors (place TEXT, label TEXT, PRIMARY KEY (place, label)) WITHOUT ROWID;
CREATE TABLE inspections (place TEXT, t REAL, source TEXT NOT NULL, PRIMARY KEY (place, t)) WITHOUT ROWID;
CREATE TABLE places (key TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE sources (source TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, t REAL NOT NULL, action TEXT NOT NULL, result TEXT NOT NULL,
    label TEXT, object TEXT, target TEXT, reason TEXT);
CREATE INDEX events_by_target ON events (target, t);
CREATE INDEX events_by_object ON events (object, t);
CREATE TABLE corrections (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, t REAL NOT NULL, label TEXT NOT NULL, place TEXT NOT NULL);
CREATE TABLE scenes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, t REAL NOT NULL, source TEXT NOT NULL, x REAL NOT NULL, y REAL NOT NULL,
    pose TEXT NOT NULL, room TEXT, caption TEXT, caption_model TEXT, model TEXT, embedding BLOB,
    bytes INTEGER NOT NULL, jpeg BLOB NOT NULL);
CREATE INDEX scenes_by_position ON scenes (x, y);
CREATE TABLE scene_objects (scene INTEGER NOT NULL REFERENCES scenes ON DELETE CASCADE, object TEXT NOT NULL);
CREATE INDEX scene_objects_by_scene ON scene_objects (scene);
CREATE INDEX scene_objects_by_object ON scene_objects (object);
CREATE TABLE caption_jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scene INTEGER NOT NULL REFERENCES scenes ON DELETE CASCADE, object TEXT,
    box TEXT);
CREATE INDEX caption_jobs_by_object ON caption_jobs (object);
CREATE TABLE crops (
    id INTEGER PRIMARY KEY AUTOINCREMENT, object TEXT, name TEXT, unlike INTEGER NOT NULL DEFAULT 0, t REAL NOT NULL,
    model TEXT, colors BLOB NOT NULL, thumbnail BLOB, vector BLOB, jpeg BLOB);
CREATE INDEX crops_by_object ON crops (object, t);
CREATE INDEX crops_by_name ON crops (name, t);
CREATE INDEX crops_by_model ON crops (model);
CREATE TABLE habits (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE played (t REAL, digest BLOB, PRIMARY KEY (t, digest)) WITHOUT ROWID;
CREATE TABLE submaps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, layer INTEGER NOT NULL, cell_x INTEGER NOT NULL, x REAL NOT NULL,
    y REAL NOT NULL, z REAL NOT NULL, anchored_at REAL NOT NULL, last_seen REAL NOT NULL, fixes TEXT NOT NULL,
    surfels BLOB NOT NULL);
CREATE INDEX submaps_by_position ON submaps (cell_x, y, x, z);
"""

# Tables whose `object` column follows an object when it is renamed, merged or forgotten; and their keys.
NAMING_OBJECTS = {"sightings": "id", "events": "seq", "scene_objects": "scene", "caption_jobs": "id", "crops": "id"}

# Tables that hold what was seen, told and learned: all but `meta`.
LEARNED = re.findall(r"CREATE TABLE (\w+)", SCHEMA)[1:]
LEARNED_KEYS = (  # those of `meta`
    *("latest", "pruned", "scene_bytes", "renamed_places", "removed_places", "site_grid", "played_between"),
    *("aliases", "pinned", "undo"),
)

JSON_COLUMNS = {"meta": "value", "things": "state", "places": "state", "sources": "state", "scenes": "pose"}
