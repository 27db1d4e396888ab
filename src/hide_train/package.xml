<?xml version="1.0"?>
<package format="3">
  <name>hide_train</name>
  <version>0.1.0</version>
  <description>HiDe's hierarchy in one process: evaluation and joint training</description>
  <maintainer email="maintainers@hide.invalid">The HiDe maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>hide_core</exec_depend>
  <exec_depend>hide_sim</exec_depend>
  <exec_depend>hide_planner</exec_depend>
  <exec_depend>hide_interface</exec_depend>
  <exec_depend>hide_control</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
