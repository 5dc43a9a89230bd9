"""Model APIs: reading, replaying and calling them."""
