"""A layer's recent messages, by topic and stamp."""

from collections import defaultdict
from typing import Any

from rclpy.serialization import deserialize_message

from hide_core.ros import topics
from hide_core.ros.messages import stamp_of_raw
from hide_core.ros.node import HideNode


class Inbox:
    def __init__(self, node: HideNode) -> None:
        self._node = node
        self._kept: dict[str, dict[int, Any]] = defaultdict(dict)

    def collect(self, topic: topics.Topic) -> None:
        """Keep a stamped topic's messages. They stay bytes, since an upper layer reads few."""
        self._node.listen(topic, lambda raw: self.put(topic, stamp_of_raw(raw), raw), raw=True)

    def put(self, topic: topics.Topic, stamp: int, value: Any) -> None:
        by_stamp = self._kept[topic.name]
        by_stamp[stamp] = value
        if len(by_stamp) > topics.BACKLOG:
            del by_stamp[next(iter(by_stamp))]

    def has(self, topic: topics.Topic, stamp: int) -> bool:
        return stamp in self._kept[topic.name]

    def get(self, topic: topics.Topic, stamp: int) -> Any:
        """The message with that stamp, if it has come."""
        kept = self._kept[topic.name].get(stamp)
        return deserialize_message(kept, topic.type) if isinstance(kept, bytes) else kept

    def take(self, topic: topics.Topic, stamp: int) -> Any:
        """`get`, but only once."""
        message = self.get(topic, stamp)
        self._kept[topic.name].pop(stamp, None)
        return message

    def clear(self) -> None:
        self._kept.clear()
