<mujoco model="puck">
  <option timestep="0.01" integrator="implicitfast"/>
  <worldbody>
    <body name="puck" pos="0 0 0.015">
      <joint name="x" type="slide" axis="1 0 0" damping="3"/>
      <joint name="y" type="slide" axis="0 1 0" damping="3"/>
      <!-- Collision bit 2 meets walls but not the table. -->
      <geom type="sphere" size="0.028" mass="0.15" condim="1" priority="1"
            contype="2" conaffinity="0" rgba="0.8 0.6 0.4 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="x" joint="x" gear="0.4" ctrlrange="-1 1"/>
    <motor name="y" joint="y" gear="0.4" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
