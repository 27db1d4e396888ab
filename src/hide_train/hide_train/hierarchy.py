"""The three layers, stacked."""

from dataclasses import dataclass

import numpy as np

from hide_control.layer import ControlLayer
from hide_core.arrays import Floats
from hide_core.protocol import Report, Snapshot
from hide_interface.layer import InterfaceLayer
from hide_planner.layer import PlannerLayer
from hide_sim.arena import Arena


@dataclass(frozen=True)
class Hierarchy:
    planner: PlannerLayer
    interface: InterfaceLayer
    control: ControlLayer

    def step(self, snapshot: Snapshot) -> Floats:
        """(worlds, actuators) commands for this tick; zeros where no episode is running.

        Each world must have been given its map and goal with `planner.aim`.
        """
        from_control = self.control.observe(snapshot, Report.of_tick(snapshot))
        if len(from_control.worlds):
            from_interface = self.interface.observe(snapshot, from_control)
            if len(from_interface.worlds):
                self.planner.observe(snapshot, from_interface)
            if len(worlds := snapshot.running(from_interface.worlds)):
                self.interface.assign(snapshot, worlds, self.planner.decide(snapshot, worlds))
            if len(worlds := snapshot.running(from_control.worlds)):
                self.control.assign(snapshot, worlds, self.interface.decide(snapshot, worlds))
        return self.control.commands(snapshot)

    def answer(self, arena: Arena) -> Floats:
        """`step` on an arena's present tick, with the maps and goals of its new episodes.

        An episode whose goal the planner gives up is ended.
        """
        for world in np.flatnonzero(arena.snapshot.ticks == 0).tolist():
            self.planner.aim(world, arena.tasks[world].grid, arena.tasks[world].goal)
        commands = self.step(arena.snapshot)
        for world, failure in self.planner.failures.items():
            arena.end(world, failure.outcome)
        return commands
