"""Pure functions from saved evidence to findings, verdicts and the release gate."""
