"""The supervisor: the small process that stands between afterwrite and one agent.

One is forked for every trial, so this package is imported on its own. On Linux it needs no other package.
"""
