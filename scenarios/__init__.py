"""What a test says: schema, loader and matchers."""
