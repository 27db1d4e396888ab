"""What every part of HiDe shares: frames, the layer protocol, learners and files."""
