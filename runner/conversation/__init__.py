"""Trials in which a customer talks with the agent, and the grading of what it said."""
