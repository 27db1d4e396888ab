# The paper's ant: Gymnasium's, with weak motors and a long step.
name: ant
model: package://gymnasium/envs/mujoco/assets/ant.xml
body: torso
tick: 0.2
footprint: 0.75
cell: 1.0
tolerance: 1.0
speed: 0.8
height: 0.55
physics: {timestep: 0.02, gear: 16}
reset: {position_noise: 0.1, velocity_noise: 0.1}
symmetries:
  - kind: quarter_turn
    sources: {hip_1: hip_4, hip_2: hip_1, hip_3: hip_2, hip_4: hip_3,
              ankle_1: ankle_4, ankle_2: -ankle_1, ankle_3: ankle_2, ankle_4: -ankle_3}
  - kind: mirror
    sources: {hip_1: -hip_4, hip_2: -hip_3, ankle_1: ankle_4, ankle_2: ankle_3}
mazes:
  step_limits: {simple: 500, complex: 800, random: 500}
training:
  steps: 100000
