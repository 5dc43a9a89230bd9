"""What differs between two runs, for `--baseline` and `afterwrite diff`."""
