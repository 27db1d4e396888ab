# A table-scale ball, which trains the arm's planner and interface on generated layouts.
# It is 5.6 cm wide, like the 5 cm cube turned a little, but its mask is the arm's. So its planner
# tries gaps of one cell, finds that it sticks, and learns to go round them where it can.
name: puck
model: puck.xml
body: puck
tick: 0.04
footprint: 0.018
cell: 0.05
tolerance: 0.035
speed: 0.15
has_heading: false
reset: {position_noise: 0}
fall: {off_map: 0.025}
symmetries:
  - {kind: quarter_turn, sources: {x: -y, y: x}}
  - {kind: mirror, sources: {y: -y}}
mazes:
  block: 0.05
  wall_height: 0.03
  table: true
  step_limits: {random: 500, files: 500}
training:
  map: random
  steps: 100000
  episode_steps: 150
  learning:
    planner: {memory: 10000, updates: 1}
    control: {updates: 0.1}
