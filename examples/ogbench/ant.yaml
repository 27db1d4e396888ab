# OGBench's ant, with its own physics. The giant maze allows 100 s for about 110 m, so it runs.
name: ogbench-ant
model: package://ogbench/locomaze/assets/ant.xml
body: torso
tick: 0.1
footprint: 0.75
margin: 0.5       # at this speed, brushing a corner can turn it over
cell: 1.0
tolerance: 0.35   # on each axis, which is inside their circle of 0.5 m
speed: 1.8
height: 0.55
upper_layers: ant
reset: {position_noise: 0.1, velocity_noise: 0.1}
symmetries:
  - kind: quarter_turn
    sources: {hip_1: hip_4, hip_2: hip_1, hip_3: hip_2, hip_4: hip_3,
              ankle_1: ankle_4, ankle_2: -ankle_1, ankle_3: ankle_2, ankle_4: -ankle_3}
  - kind: mirror
    sources: {hip_1: -hip_4, hip_2: -hip_3, ankle_1: ankle_4, ankle_2: ankle_3}
training:
  layers: control
  steps: 600000
  learning:
    control:
      rate: 0.001
      updates: 0.15
      actor_every: 2
      target_step: 0.02
      discount: 0.97
      worst_return: 100
      noise: 0.25
      test_share: 0.1
      random_steps: 5000
      shaping: {speed: 1.0, sideways: 0.2, effort: 0.1, tilt: 10.0, bounce: 0.3}
