"""`hide reproduce`: the paper's tables, from training to report."""
