# The paper's ball, which two forces push along the map's axes.
name: ball
model: ball.xml
body: ball
tick: 0.1
footprint: 0.5
cell: 1.0
tolerance: 1.0
speed: 5.0
patience: 15
has_heading: false
physics: {soft_walls: true}
reset: {position_noise: 0.1}
symmetries:
  - {kind: quarter_turn, sources: {x: -y, y: x}}
  - {kind: mirror, sources: {y: -y}}
mazes:
  step_limits: {simple: 500, complex: 800, random: 500}
training:
  steps: 40000
