"""The world: mazes, robots and batched MuJoCo physics."""
