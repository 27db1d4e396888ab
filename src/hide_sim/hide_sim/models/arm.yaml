# The Fetch arm, pushing a 5 cm cube round walls on a table. The cube is the tracked body.
name: arm
model: package://gymnasium_robotics/envs/assets/fetch/push.xml
body: object0
tick: 0.04
footprint: 0.018  # under half the cube's side, so that a gap exactly as wide as it stays open
cell: 0.05
tolerance: 0.035
speed: 0.1
patience: 30
has_heading: false
upper_layers: puck
physics:
  {timestep: 0.005, integrator: implicitfast, remove: [floor0, table0, "robot0:mocap"]}
reset: {position_noise: 0}
fall: {tilt: 60, off_map: 0.025}
pusher:
  site: robot0:grip
  joints: [robot0:shoulder_pan_joint, robot0:shoulder_lift_joint, robot0:upperarm_roll_joint,
           robot0:elbow_flex_joint, robot0:forearm_roll_joint, robot0:wrist_flex_joint,
           robot0:wrist_roll_joint]
  rest: [0, -30, 0, 100, 0, 20, 0]
  base: robot0:base_link
  base_position: [-0.42, 0, -0.4]
  fixed: {robot0:torso_lift_joint: 0.3}
  height: 0.0535  # the fingertips, 1.85 cm lower, then pass over the walls
  step: 0.015
  gain: 5000
  max_torque: 150
symmetries:
  - {kind: quarter_turn, sources: {x: -y, y: x}}
  - {kind: mirror, sources: {y: -y}}
mazes:
  block: 0.05
  wall_height: 0.03
  table: true
  step_limits: {random: 500, files: 500}
training:
  layers: control
  steps: 120000
  episode_steps: 100
