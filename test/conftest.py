"""The environment of every test, and of every process that one starts."""

import os

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# Without this, rclpy silently corrupts an int or a float32 in a float field.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_DOMAIN_ID"):
    os.environ.pop(name, None)
