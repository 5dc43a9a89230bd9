"""Trials for an agent that afterwrite does not start: a workflow, a web service, a container."""
