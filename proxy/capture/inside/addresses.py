"""Addresses inside a trial's network namespace. They come from a range that is reserved for tests."""

OWN_ADDRESS = "198.18.0.1"
FIRST_NAMED_ADDRESS = "198.18.1.1"
CATCH_ALL_PORT = 1
"""No server of the agent's own will want this port."""
DNS_PORT = 53
