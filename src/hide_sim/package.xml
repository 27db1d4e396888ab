<?xml version="1.0"?>
<package format="3">
  <name>hide_sim</name>
  <version>0.1.0</version>
  <description>HiDe's world: mazes, robots, batched MuJoCo physics and the simulator node</description>
  <maintainer email="maintainers@hide.invalid">The HiDe maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>hide_core</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-pil</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
