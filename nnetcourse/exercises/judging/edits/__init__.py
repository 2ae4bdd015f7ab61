"""Small edits of a function's text: the slips that people make, undone."""
