# The quadruped of the DeepMind Control Suite: `pip install --no-deps dm_control` brings it.
name: quadruped
model: package://dm_control/suite/quadruped.xml
body: torso
tick: 0.1
footprint: 0.9
cell: 1.0
tolerance: 1.0
speed: 1.0
upper_layers: ant
physics:
  remove: [ball]  # the file also holds a toy
training:
  layers: control
  steps: 200000
  learning:
    control:
      shaping: {speed: 1, tilt: 3, effort: 0.1}
      worst_return: 60
