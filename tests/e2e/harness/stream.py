"""A reader of /v1/event/stream."""

import json
from urllib.parse import urlencode


class EventStream:
    """Subscribed once it is made. `seen` holds the events read so far, oldest first."""

    def __init__(self, api, **query):
        self.seen = []
        self._unread = []
        self._connection = api.connect()
        target = f"/v1/event/stream?{urlencode(query, doseq=True)}"
        self._connection.request("GET", target, headers=api.headers())
        self._response = self._connection.getresponse()
        if self._response.status != 200:
            raise AssertionError(f"got {self._response.status}: {self._response.read(500)}")
        if (greeting := self._read_line()) != {}:
            raise AssertionError(f"the stream began with {greeting}")

    def _read_line(self):
        return json.loads(self._response.readline())

    def read_until(self, topic, key=None, **fields):
        """The next event on the topic whose object has these fields."""
        try:
            while True:
                while not self._unread:
                    self._unread = self._read_line().get("Events", [])
                event = self._unread.pop(0)
                self.seen.append(event)
                if event["Topic"] == topic and key in (None, event["Key"]):
                    if fields.items() <= (event["Payload"][topic] | event).items():
                        return event
        except (OSError, ValueError) as error:
            seen = [(event["Topic"], event["Type"], event["Key"]) for event in self.seen[-20:]]
            raise AssertionError(f"no {topic} {key} {fields} after {seen}: {error!r}") from None

    def close(self):
        self._connection.close()
