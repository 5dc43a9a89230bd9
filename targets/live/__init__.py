"""The user's own systems: calls pass through to them, and probes tell what each write changed."""
