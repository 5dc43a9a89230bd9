"""What keeps a live system from being judged."""


class LiveFailure(Exception):
    """The system, a probe or a command did not do its part. The trial is INVALID."""
