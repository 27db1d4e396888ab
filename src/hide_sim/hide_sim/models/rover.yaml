# A differential-drive base of TurtleBot size, in the same 4 m blocks as the ant.
name: rover
model: rover.xml
body: base_link
tick: 0.1
footprint: 0.15
margin: 0.075
cell: 0.25
tolerance: 0.25
speed: 0.5
patience: 30
reset: {position_noise: 0, any_heading: true}
fall: {tilt: 45}
wheels:
  {left: left_wheel, right: right_wheel, radius: 0.035, separation: 0.23, max_speed: 0.5, max_turn: 110}
symmetries:
  - {kind: mirror, sources: {angular: -angular}}
mazes: {block: 4.0, wall_height: 0.5}
training:
  layers: control
  steps: 50000
  learning:
    control:
      # Straying from the planner's line costs most, so it turns on the spot and clears doorways.
      shaping: {speed: 1.0, sideways: 12, facing: 3, effort: 0.02}
      discount: 0.7
      return_steps: 1
