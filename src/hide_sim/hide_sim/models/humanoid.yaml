# Gymnasium's humanoid, under the ball's planner and interface.
name: humanoid
model: package://gymnasium/envs/mujoco/assets/humanoid.xml
body: torso
tick: 0.03
footprint: 0.75
cell: 1.0
tolerance: 1.0
speed: 1.0
height: 1.27
patience: 130
physics: {timestep: 0.005, integrator: implicitfast, solver: newton}
fall: {height: 1.0}
symmetries:
  - kind: mirror
    sources: {abdomen_z: -abdomen_z, abdomen_x: -abdomen_x,
              left_hip_x: right_hip_x, left_hip_z: right_hip_z, left_hip_y: right_hip_y,
              left_knee: right_knee, left_elbow: right_elbow,
              left_shoulder1: -right_shoulder1, left_shoulder2: -right_shoulder2}
mazes:
  step_limits: {simple: 2500, complex: 2500, random: 2500}
training:
  layers: control
  steps: 3000000
  worlds: 64
  episode_steps: 600
  learning:
    control:
      rate: 0.001
      updates: 0.1
      actor_every: 2
      target_step: 0.02
      memory: 500000
      discount: 0.98
      return_steps: 4
      worst_return: 120
      noise: 0.25
      test_share: 0.1
      action_penalty: 0.3
      random_steps: 10000
      shaping: {speed: 1.0, sideways: 0.15, facing: 0.3, effort: 0.3, tilt: 1.5, crouch: 4.0,
                bounce: 0.3, posture: 0.2}
