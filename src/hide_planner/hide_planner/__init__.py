"""The planner: a map, a goal and a position in, an offset to a reachable subgoal out."""
