"""What stands behind the proxy besides the built-in mocks."""
