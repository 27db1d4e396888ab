# Every parameter of HiDe's nodes. Copy the lines that you need into a file of your own, and name it
# with `params_file:=`. Launch arguments that you give override the file.
sim:
  ros__parameters:
    robot: ant  # a robot's name, or its file
    map: complex-forward  # a built-in map, or a map file
    seed: 0  # decides the resets, the mazes, and drawn starts and goals
    start: [6.0, 6.0]  # x and y; unset, it is the map's
    goal: [14.0, 6.0]  # likewise
    obstacles: [10.0, 18.0, 1.0]  # x, y and side of each box that the map lacks; unset, none
    max_steps: 0  # ticks per episode; 0 takes the map's limit
    episodes: 1  # how many to run
    stay: true  # wait for goals after the last episode
    speed: 1.0  # multiple of real time; 0 is unpaced
    viewer: false  # open MuJoCo's window
    cmd_vel: auto  # twist or twist_stamped; auto is Twist on Jazzy
    records: ""  # a file for a JSON line on each episode
    continue_clock: true  # first ask the layers how far an earlier simulator's time had run
    await_recorder: false  # hold the first tick until `recorder/ready`
    run: ""  # a training run's directory, to take episodes from
bridge:
  ros__parameters:
    robot: rover  # a wheeled robot's name, or its file
    cmd_vel: auto  # as for sim
    odom_timeout: 0.3  # seconds without new odometry that stop the robot
    give_up_after: 60.0  # seconds of being stopped after which a goal ends as no_progress
    pose_type: pose_with_covariance  # of the pose topic; or pose, for a PoseStamped
    scan_pose: [0.0, 0.0, 0.0]  # the scanner's x, y and yaw on the body; unset, from TF
planner:
  ros__parameters:
    policy: runs/mine  # the directory that holds this layer's policy; launch files fill it in
    run: ""  # a training run's directory, to learn in instead
    device: auto  # auto, cpu or cuda
    safety_mask: true  # keep off ground where the footprint cannot be
    use_scan: true  # go round what `scan` sees and the map lacks
interface:
  ros__parameters:
    policy: runs/mine  # these three are as for the planner
    run: ""
    device: auto
    own_control: false  # the control node sends no `control/result`
control:
  ros__parameters:
    policy: runs/mine  # these three are as for the planner
    run: ""
    device: auto
    cmd_vel: auto  # as for sim
    max_speed: 0.5  # limit on cmd_vel in m/s; unset, the robot's own
    max_turn: 1.9  # likewise, in rad/s
recorder:
  ros__parameters:
    video: hide.mp4  # the .mp4 or .gif file to write
