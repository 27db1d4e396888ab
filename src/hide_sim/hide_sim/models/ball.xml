<mujoco model="ball">
  <option timestep="0.02" integrator="Euler"/>
  <worldbody>
    <body name="ball" pos="0 0 0.5">
      <joint name="x" type="slide" axis="1 0 0" damping="0.1"/>
      <joint name="y" type="slide" axis="0 1 0" damping="0.1"/>
      <joint name="yaw" type="hinge" axis="0 0 1" damping="0.1"/>
      <!-- Collision bit 2 meets walls but not the floor, along which the ball slides freely. -->
      <geom type="sphere" size="0.5" mass="0.3" solref="0.3 0.05" contype="2" conaffinity="0"
            rgba="0.8 0.6 0.4 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="x" joint="x" gear="10" ctrlrange="-1 1"/>
    <motor name="y" joint="y" gear="10" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
