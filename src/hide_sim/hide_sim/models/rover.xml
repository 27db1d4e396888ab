<mujoco model="rover">
  <option timestep="0.01" integrator="implicitfast"/>
  <worldbody>
    <body name="base_link">
      <freejoint/>
      <geom type="cylinder" size="0.15 0.03" pos="0 0 0.055" mass="2" rgba="0.2 0.25 0.3 1"/>
      <geom name="nose" type="box" size="0.03 0.03 0.015" pos="0.09 0 0.1" mass="0.01"
            contype="0" conaffinity="0" rgba="0.9 0.6 0.1 1"/>
      <!-- Frictionless casters, a hair above the ground so that the wheels bear the weight. -->
      <geom type="sphere" size="0.015" pos="0.12 0 0.0155" mass="0.01" condim="1" priority="1"/>
      <geom type="sphere" size="0.015" pos="-0.12 0 0.0155" mass="0.01" condim="1" priority="1"/>
      <body name="left_wheel" pos="0 0.115 0.035">
        <joint name="left_wheel" axis="0 1 0" armature="0.001"/>
        <geom type="sphere" size="0.035" mass="0.1" rgba="0.1 0.1 0.1 1"/>
      </body>
      <body name="right_wheel" pos="0 -0.115 0.035">
        <joint name="right_wheel" axis="0 1 0" armature="0.001"/>
        <geom type="sphere" size="0.035" mass="0.1" rgba="0.1 0.1 0.1 1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <velocity name="left_wheel" joint="left_wheel" kv="0.1" forcerange="-0.12 0.12"/>
    <velocity name="right_wheel" joint="right_wheel" kv="0.1" forcerange="-0.12 0.12"/>
  </actuator>
</mujoco>
