<?xml version="1.0"?>
<package format="3">
  <name>hide_control</name>
  <version>0.1.0</version>
  <description>HiDe's control layer, which turns a subgoal into motor commands</description>
  <maintainer email="maintainers@hide.invalid">The HiDe maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>hide_core</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
