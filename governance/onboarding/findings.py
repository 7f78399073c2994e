"""What `trigate doctor` has to say about one thing."""

from enum import Enum
from typing import NamedTuple


class Level(Enum):
    OK = "ok"
    NOTE = "note"
    WRONG = "WRONG"


class Finding(NamedTuple):
    level: Level
    text: str
