"""The table in which the learner keeps its checkpoints."""

from emem_ros.memory.storage.store import Store


class HabitTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, key: str) -> bytes | None:
        value: bytes | None = self._store.value("SELECT value FROM habits WHERE key = ?", key)
        return value

    def put(self, key: str, value: bytes) -> None:
        self._store.write(
            "INSERT INTO habits VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", key, value
        )

    def delete(self, key: str) -> None:
        self._store.write("DELETE FROM habits WHERE key = ?", key)

    def keys(self, prefix: str) -> list[str]:
        return self._store.column("SELECT key FROM habits WHERE key >= ? AND key < ?", prefix, prefix + "\U0010ffff")
