"""A list of events in order of time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from planner.dates import format_date, format_duration


@dataclass
class Event:
    title: str
    start: datetime
    length: timedelta

    def describe(self) -> str:
        when = format_date(self.start)
        return f"{when}  {self.title} ({format_duration(self.length)})"


class Agenda:
    def __init__(self) -> None:
        self.events: list[Event] = []

    def add(self, event: Event) -> None:
        self.events.append(event)
        self.events.sort(key=lambda each: each.start)

    def render(self) -> str:
        return "\n".join(event.describe() for event in self.events)


def reminder(event: Event) -> str:
    return f"{event.title} starts on {format_date(event.start)}."
