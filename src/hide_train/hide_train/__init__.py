"""The hierarchy in one process: acting, evaluation and joint training."""
