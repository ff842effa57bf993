"""Scripted visitors to the live arena, who send what its page sends."""

import json
import secrets

import httpx


class Player:
    """`heard` is everything that the server has sent to them."""

    def __init__(self, url, **link):
        self._client = httpx.Client(base_url=f"{url}/play", trust_env=False, verify=False, timeout=120)
        self._session = secrets.token_hex(6)
        self.heard = self._client.get("/", params=link).raise_for_status().text
        events = self._client.get("/config").raise_for_status().json()["dependencies"]
        self._events = {event["api_name"]: event["id"] for event in events}

    def play(self, question="What is 6 x 7?", answer="48"):
        return self._fire("play", question, answer)

    def vote(self, winner):
        return self._fire(f"vote_{winner}", None, None)

    def _fire(self, name, *data):
        """Returns what the event sent, as one text."""
        event = {"fn_index": self._events[name], "data": data, "session_hash": self._session}
        self._client.post("/gradio_api/queue/join", json=event).raise_for_status()
        said = ""
        with self._client.stream(
            "GET", "/gradio_api/queue/data", params={"session_hash": self._session}
        ) as events:
            for line in filter(None, events.iter_lines()):
                message = json.loads(line.removeprefix("data:"))
                said += json.dumps(message, ensure_ascii=False)
                assert message.get("success", True), message
                if message["msg"] == "close_stream":
                    break
        self.heard += said
        return said
