"""The one way to talk to a memory. `Memory` is one; so is the client of a memory node's services."""

from collections.abc import Sequence
from typing import Protocol

from emem_ros.geometry.pose import Pose
from emem_ros.model.answers import (
    Belief,
    CaptionJob,
    Change,
    Clearance,
    Edited,
    Explanation,
    Notice,
    PlaceStatus,
    PutOption,
    Scene,
    SourceStatus,
    SpokenAnswer,
)
from emem_ros.model.records import Correction, Edit, Event, Place, Told, Watch
from emem_ros.model.view import Example


class MemoryClient(Protocol):
    """`t` is when a question is asked. Left out, it is the memory's present: a node's clock, or a file's last news.

    A question or record that makes no sense raises `InputError`.
    """

    def where(self, label: str | None = None, t: float | None = None, *, instance: str | None = None) -> list[Belief]:
        """Objects of a label, or the one of that name, the likeliest to be found first."""

    def where_was(self, label: str | None = None, *, at: float, instance: str | None = None) -> list[Belief]:
        """As `where`, from what had happened by `at`."""

    def what_is_at(self, place: str, t: float | None = None) -> list[Belief]:
        """Objects that are likelier at a place, or in a room, than not."""

    def what_is_stale(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        """Objects that are not fresh, the least certain first."""

    def objects(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        """Every object, or the `limit` that were seen last."""

    def explain(self, name: str, t: float | None = None) -> Explanation:
        """Why the memory believes what it does of an object, given by name or by label."""

    def search(self, text: str, t: float | None = None) -> list[Belief]:
        """Objects that fit plain words, the best match first; also those that were only glimpsed."""

    def reply(self, text: str, t: float | None = None) -> SpokenAnswer:
        """As `search`, with a sentence to say aloud."""

    def what_changed(self, since: float, t: float | None = None) -> list[Change]:
        """The journal after `since`, oldest first."""

    def is_clear(self, place: str, t: float | None = None) -> Clearance: ...

    def watches(self) -> list[Watch]: ...

    def notices(self, after: int = 0) -> list[Notice]:
        """Those with an id above `after`, oldest first."""

    def add_watch(self, watch: Watch) -> Watch:
        """Returns it as it is kept, with its id."""

    def remove_watch(self, id: int) -> None: ...

    def where_to_put(self, label: str, t: float | None = None) -> list[PutOption]:
        """Where experience says that such an object goes, less the places that are known not to work now."""

    def events(self, about: str | None = None, t: float | None = None) -> list[Event]:
        """The latest actions and outcomes, or those of one object, label or place, oldest first."""

    def corrections(self, t: float | None = None) -> list[Correction]: ...

    def places(self, t: float | None = None) -> list[PlaceStatus]: ...

    def sources(self) -> list[SourceStatus]: ...

    def pose_correction(self, source: str | None = None, t: float | None = None) -> Pose:
        """What takes a point from the localiser's map frame to the memory's, for a source or the one heard last."""

    def scenes(self, ids: Sequence[int] | None = None, t: float | None = None) -> list[Scene]:
        """The keyframes with these ids, or all of them, oldest first."""

    def caption_jobs(self, limit: int) -> list[CaptionJob]:
        """Pictures that wait for a caption, the most useful first."""

    def describe(self, job: int, caption: str, model: str) -> None:
        """Finishes a caption job."""

    def add_place(self, place: Place) -> None: ...

    def tell(self, told: Told) -> list[Change]: ...

    def record(self, event: Event) -> list[Change]: ...

    def correct(self, correction: Correction) -> None: ...

    def edit(self, edit: Edit) -> Edited: ...

    def undo(self, t: float | None = None) -> Edited:
        """Takes back the last edit, or the last that was told."""

    def show(self, example: Example) -> None:
        """Teaches a name by one picture."""

    def forget(self, name: str, t: float | None = None) -> list[Change]:
        """Forgets the object of that name, or else every object of that label."""

    def reset(self) -> None:
        """Forgets everything but the places that were named."""

    def pause_recording(self, t: float | None = None) -> None:
        """Drops every view until `resume_recording`."""

    def resume_recording(self, t: float | None = None) -> None:
        """Views from between the two times are dropped even if they arrive later."""
