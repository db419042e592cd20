"""The tables of one memory, with their caches, gathered so that they are saved and dropped together."""

from emem_ros.memory.dynamics.learner import Learner
from emem_ros.memory.episodic.events import Events
from emem_ros.memory.places.registry import Places
from emem_ros.memory.storage.crops import CropTable
from emem_ros.memory.storage.events import EventTable
from emem_ros.memory.storage.habits import HabitTable
from emem_ros.memory.storage.history import History
from emem_ros.memory.storage.journal import JournalTable
from emem_ros.memory.storage.places import PlaceTable
from emem_ros.memory.storage.replay_ledger import ReplayLedger
from emem_ros.memory.storage.scenes import SceneTable
from emem_ros.memory.storage.sources import Sources
from emem_ros.memory.storage.store import Store
from emem_ros.memory.storage.submaps import SubmapTable
from emem_ros.memory.storage.tracks import TrackTable
from emem_ros.memory.tracking.recent_frames import RecentFrames
from emem_ros.model.settings import Settings
from emem_ros.model.validity import Validity


class Parts:
    def __init__(self, store: Store, settings: Settings, validity: Validity) -> None:
        self.store, self.settings, self.validity = store, settings, validity
        self.tracks = TrackTable(store)
        self.history = History(store)
        self.journal = JournalTable(store)
        self.places = Places(PlaceTable(store))
        self.events = Events(EventTable(store), settings)
        self.scenes = SceneTable(store)
        self.crops = CropTable(store)
        self.submaps = SubmapTable(store)
        self.sources = Sources(store)
        self.recent_frames = RecentFrames(settings.votes)
        self.played = ReplayLedger(store)
        self.learner = Learner(validity, settings.time_zone, settings.learning, HabitTable(store))
        self.latest: float | None = store.get("latest")  # the time of the newest news
        self.pruned: float | None = store.get("pruned")  # when old history was last dropped
        self._saved = self.latest, self.pruned

    def hear(self, t: float) -> None:
        self.latest = t if self.latest is None else max(self.latest, t)

    def flush(self) -> None:
        self.tracks.flush()
        self.submaps.flush()
        self.places.flush()
        self.sources.flush()
        self.learner.checkpoint()
        if (self.latest, self.pruned) != self._saved:
            self.store.set("latest", self.latest)
            self.store.set("pruned", self.pruned)
            self._saved = self.latest, self.pruned
