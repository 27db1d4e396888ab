<?xml version="1.0"?>
<package format="3">
  <name>hide_bringup</name>
  <version>0.1.0</version>
  <description>HiDe's node graph, launch files, command line and trained policies</description>
  <maintainer email="maintainers@hide.invalid">The HiDe maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>hide_core</exec_depend>
  <exec_depend>hide_sim</exec_depend>
  <exec_depend>hide_planner</exec_depend>
  <exec_depend>hide_interface</exec_depend>
  <exec_depend>hide_control</exec_depend>
  <exec_depend>hide_train</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
