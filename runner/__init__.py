"""Runs trials: puts scenario, agent, proxy and sandbox together."""
