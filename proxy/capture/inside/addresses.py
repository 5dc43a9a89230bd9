"""Addresses inside a trial's network namespace. They come from a range that is reserved for tests."""

OWN_ADDRESS = "198.18.0.1"
FIRST_NAMED_ADDRESS = "198.18.1.1"
CATCH_ALL_PORT = 1
"""No server of the agent's own will want this port."""
DNS_PORT = 53

BINDS, REACHES, BLIND = b"b", b"r", b"?"
"""The questions about a Unix socket: the agent makes one, wants to use one, or cannot be watched."""
ALLOW, REFUSE = b"y", b"n"
