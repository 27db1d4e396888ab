"""The control layer: joint state and an offset in, motor commands out."""
