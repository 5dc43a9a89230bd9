"""Turns real enquiries from mail, chat logs and tables into draft scenarios."""
