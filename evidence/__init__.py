"""Frozen records of a trial, their saved form, and the interfaces that the other folders share."""
