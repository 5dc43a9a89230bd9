"""Shows results. Nothing here judges."""
