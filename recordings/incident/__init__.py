"""Turns the HTTP traffic of an incident into a regression scenario."""
