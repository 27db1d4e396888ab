"""The ROS side of every node: the topic table, message conversions and the main loop."""
