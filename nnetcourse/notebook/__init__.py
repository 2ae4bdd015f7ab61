"""Notebooks as files: reading them, the calls in their cells, their Markdown, editions and slides."""
