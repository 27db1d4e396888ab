"""The three layers, stacked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hide_control.layer import ControlLayer
from hide_core.arrays import Floats
from hide_core.device import pick_device
from hide_core.protocol import Report, Snapshot
from hide_core.robot import RobotInfo
from hide_interface.layer import InterfaceLayer
from hide_planner.layer import PlannerLayer
from hide_sim.arena import Arena


@dataclass(frozen=True)
class Hierarchy:
    planner: PlannerLayer
    interface: InterfaceLayer
    control: ControlLayer

    @classmethod
    def load(
        cls,
        robot: RobotInfo,
        files: Mapping[str, Path],
        worlds: int = 1,
        device: str = "auto",
        safety_mask: bool = True,
    ) -> "Hierarchy":
        """Stack the policies in `files`, which names one for each layer."""
        where = pick_device(device)
        planner = PlannerLayer.load(files["planner"], robot, worlds, where)
        planner.safety_mask, planner.watches_progress = safety_mask, True
        return cls(
            planner,
            InterfaceLayer.load(files["interface"], robot, worlds, where),
            ControlLayer.load(files["control"], robot, worlds, where),
        )

    def resized(self, worlds: int) -> "Hierarchy":
        """The same policies, acting afresh for another number of worlds."""
        robot, device = self.control.robot, self.control.device
        planner = PlannerLayer(robot, self.planner.policy, worlds, device)
        planner.safety_mask = self.planner.safety_mask
        planner.watches_progress = self.planner.watches_progress
        return Hierarchy(
            planner,
            InterfaceLayer(robot, self.interface.policy, worlds, device),
            ControlLayer(robot, self.control.policy, worlds, device),
        )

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
