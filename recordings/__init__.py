"""Turns recorded trials and traffic into scenarios."""
