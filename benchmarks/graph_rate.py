"""The unpaced graph beside four nodes that send the same messages, step the same physics, and
decide nothing: they replay the commands and the moments of decision of the same episodes."""

import argparse
import functools
import multiprocessing
import os
import time

import numpy as np
import rclpy
from rclpy.experimental import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from hide_bringup import Navigator
from hide_bringup.domain import claimed_domain
from hide_bringup.graph import episode_graph
from hide_bringup.options import EvalOptions
from hide_bringup.runner import node_environment, run_nodes
from hide_core.protocol import LAYERS
from hide_core.ros import messages, topics
from hide_core.ros.dds import dds_profile
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

MAP = "complex-flipped"
DECISIONS = topics.PLANNER_SUBGOAL, topics.INTERFACE_SUBGOAL, topics.JOINT_COMMANDS
PADDING = " " * 180  # to the length of a real message on `episode`


def new_arena(name, episodes):
    robot = find_robot(name)
    return Arena(robot, Schedule(load_tasks(MAP, robot, episodes, 0), 0, range(episodes)), 1)


def record_script(name, episodes):
    """The commands of each tick, and by layer the ticks at which it decides."""
    arena, hierarchy = new_arena(name, episodes), Navigator(name).hierarchy
    commands, decides = [], {layer: set() for layer in LAYERS}

    def note(layer, decide, *arguments):
        decides[layer].add(len(commands))
        return decide(*arguments)

    for layer in (hierarchy.planner, hierarchy.interface):
        layer.decide = functools.partial(note, layer.name, layer.decide)
    while not arena.is_idle:
        commands.append(hierarchy.answer(arena))
        arena.step(commands[-1])
    return commands, decides


def new_node(name):
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with dds_profile():
        node, executor = rclpy.create_node(name), EventsExecutor()
    executor.add_node(node)
    return node, executor


def idle_layer(layer, robot, commands, decides):
    (node, executor), level = new_node(layer), LAYERS.index(layer)
    out, results = (
        node.create_publisher(t.type, t.name, t.qos)
        for t in (DECISIONS[level], topics.RESULTS[layer])
    )

    def answer(tick):
        if layer == "control":
            out.publish(messages.joint_message(robot.actuators, tick, effort=commands[tick][0]))
        else:
            out.publish(messages.offset_message(np.ones(2), tick))

    def on_report(message):
        if level and int(message.data) in decides[LAYERS[level - 1]]:
            results.publish(message)
        else:
            answer(int(message.data))

    heard = {topics.ODOM.name: topics.ODOM, topics.EPISODE.name: topics.EPISODE}
    below = topics.EPISODE if layer == "control" else topics.RESULTS[LAYERS[level + 1]]
    handlers = {below.name: on_report}
    if level:
        handlers[DECISIONS[level - 1].name] = lambda message: answer(messages.stamp_of(message))
    more = [below, *DECISIONS[level - 1 : level], *[topics.JOINT_STATES] * (layer == "control")]
    for name, topic in (heard | {topic.name: topic for topic in more}).items():
        node.create_subscription(topic.type, name, handlers.get(name, lambda _: None), topic.qos)
    while True:
        executor.spin_once(0.1)


def idle_sim(name, episodes, ticks, rates):
    (node, executor), arena, answers = new_node("sim"), new_arena(name, episodes), []
    robot, kinds = (
        arena.robot.info,
        (topics.ODOM, topics.JOINT_STATES, topics.EPISODE, topics.CLOCK),
    )
    odom, joints, episode, clock = (node.create_publisher(t.type, t.name, t.qos) for t in kinds)
    node.create_subscription(DECISIONS[2].type, DECISIONS[2].name, answers.append, topics.STREAM)
    while episode.get_subscription_count() < len(LAYERS):
        time.sleep(0.1)
    time.sleep(2)  # for the layers to find one another
    began = time.perf_counter()
    for tick in range(ticks):
        body = arena.snapshot.body
        odom.publish(odometry := messages.odometry_message(body, tick))
        values = {"position": body.joint_positions[0], "velocity": body.joint_velocities[0]}
        joints.publish(messages.joint_message(robot.joints, tick, **values))
        episode.publish(String(data=f"{tick}{PADDING}"))
        clock.publish(Clock(clock=odometry.header.stamp))
        while not answers:
            executor.spin_once(0.1)
        arena.step(np.array([answers.pop().effort]))
    rates.put(ticks / (time.perf_counter() - began))
    rates.close()
    rates.join_thread()
    os._exit(0)


def idle_rate(name, episodes, commands, decides):
    context, robot = multiprocessing.get_context("spawn"), find_robot(name).info
    rates = context.Queue()
    jobs = [(idle_layer, (layer, robot, commands, decides)) for layer in LAYERS]
    jobs.append((idle_sim, (name, episodes, len(commands), rates)))
    processes = [context.Process(target=job, args=arguments) for job, arguments in jobs]
    for process in processes:
        process.start()
    try:
        return rates.get(timeout=60)
    finally:
        for process in processes:
            process.terminate()
            process.join()


def real_rate(name, episodes):
    """From the end of the first episode, so that starting up does not count."""
    graph = episode_graph(EvalOptions(robot=name), MAP, episodes, sim={"speed": 0.0})
    endings = [(time.perf_counter(), record.steps + 1) for record in run_nodes(graph)]
    return sum(ticks for _, ticks in endings[1:]) / (endings[-1][0] - endings[0][0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["ant", "ball"])
    parser.add_argument("--ticks", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    print("| Robot | Do-nothing graph, ticks/s | HiDe, ticks/s | Share |")
    print("|---|---|---|---|")
    for name in asked.robots:
        episodes = max(asked.ticks // len(record_script(name, 1)[0]), 2)
        script, rates = record_script(name, episodes), []
        for _ in range(asked.repeats):
            with claimed_domain() as domain:
                os.environ.update(node_environment({}, domain))
                rates.append([idle_rate(name, episodes, *script)])
            del os.environ["ROS_DOMAIN_ID"]
            rates[-1].append(real_rate(name, episodes))
        idle, real = np.median(rates, axis=0)
        print(f"| {name} | {idle:.0f} | {real:.0f} | {real / idle:.0%} |", flush=True)


if __name__ == "__main__":
    main()
