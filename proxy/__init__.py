"""Captures the agent's traffic and injects faults into it."""
