"""HiDe with one part replaced."""
