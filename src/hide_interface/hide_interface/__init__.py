"""The interface layer: an offset in, a nearer offset out."""
