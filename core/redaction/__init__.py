"""Which values are credentials, and how to take them out of a text. It loads without pydantic."""
