"""Checks on what the agent said."""
