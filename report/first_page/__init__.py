"""The report's first page, for the person who signs. It uses none of our terms, and fits one sheet."""
