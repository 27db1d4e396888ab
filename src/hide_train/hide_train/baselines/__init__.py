"""The other hierarchies that the paper compares HiDe with."""
