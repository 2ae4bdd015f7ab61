"""The trusted half: the cases, the comparison, the diagnosis and its words."""
