"""Reads, spoils, records and replays an agent's calls to model APIs."""

from .replay import Replay
from .target import ModelTraffic

__all__ = ["ModelTraffic", "Replay"]
