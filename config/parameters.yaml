# Every parameter of every node, with its default. Copy what you want to change into a file for `params_file:=`.
# Parameters are read at start-up. One whose name ends in _s also takes a duration such as `10 min`.
# Written by tools/parameter_list.py.

/**/emem_perception:
  ros__parameters:
    # Colour images; add /compressed for compressed ones
    color_topic: camera/color/image_raw
    # Depth images; add /compressedDepth for compressed ones
    depth_topic: camera/depth/image_raw
    # A PointCloud2 to use in place of depth images
    cloud_topic: ''
    # The colour camera's CameraInfo
    camera_info_topic: camera/color/camera_info
    # CameraInfo of depth that is not aligned; empty for the one beside the depth
    depth_info_topic: ''
    # An optional PoseWithCovarianceStamped: how sure the pose is
    localization_topic: amcl_pose
    # Of the camera's topics: best_effort, reliable, or auto for theirs
    qos: auto
    # The fixed frame that objects are remembered in
    map_frame: map
    # The TF frame of colour and depth, where the images name a wrong one
    camera_frame: ''
    # That frame is optical (z forward) or body (x forward); or auto
    camera_axes: auto
    # Colour is rectified, though its topic's name does not say so
    rectified: false
    # Metres per unit of 16-bit depth (from 1e-06 to 1)
    depth_scale: 0.001
    # The most by which colour and depth stamps may differ (from 0 to 10)
    pair_within_s: 0.05
    # How long a frame waits for its transform (from 0 to 60)
    transform_wait_s: 2.0
    # For how long the last map -> odom holds (from 0 to 1000000)
    localization_hold_s: 30.0
    # This camera's name in the memory; empty for its namespace and frame
    source: ''
    # More cameras for the same models: a preset or parameter file each
    other_cameras: ''
    # The memory's file of that name, for the classes in its `catalog:` section
    validity_file: ''
    # YOLO weights or a transformers detector, by hub name or path; empty for the default
    detector: ''
    # What runs YOLO: torch, openvino, onnx, or auto for the faster
    backend: auto
    # auto (CUDA where present), cpu, cuda or cuda:N
    device: auto
    # Weaker boxes are dropped; 0 for the detector's own default (from 0 to 1)
    min_score: 0.0
    # Things further away than this get no position (from 0.1 to 1000)
    max_range_m: 10.0
    # An image encoder such as facebook/dinov2-small; empty to go by colour
    appearance_model: ''
    # Time between searches for things of no class; 0 for none (from 0 to 1000000)
    unnamed_period_s: 0.5
    # Time between pictures for the scene memory; 0 for none (from 0 to 1000000)
    picture_period_s: 1.0
    # Blur people in those pictures
    blur_people: true
    # Time between searches for furniture's planes; 0: none (from 0 to 1000000)
    supports_period_s: 2.0

/**/emem_memory:
  ros__parameters:
    # The memory's file; empty for $ROS_HOME/emem/<map_name>.db
    db: ''
    # The map that positions refer to; a store refuses any other
    map_name: ''
    # The occupancy map that rooms are found in; empty for none
    map_topic: map
    # A YAML file of named places
    places_file: ''
    # A YAML file of validity periods and classes, over the shipped ones
    validity_file: ''
    # A sentence model for words that no list knows, such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    text_model: ''
    # Finds things by description; the launch file's default is google/siglip-base-patch16-224
    image_text_model: ''
    # The frame that positions are remembered in
    map_frame: map
    # A stamp further ahead of this node's clock is refused (from 0 to 86400)
    max_clock_lead_s: 60.0
    # Take a Detection3D's id as the object's lasting name, as of a tag
    trust_detection_ids: false
    # The home's time zone, such as Europe/Paris, for daily and weekly rhythm
    time_zone: UTC
    # Learn how things move; false keeps the configured validity periods
    learning: true
    # Labels that a camera's frames never put in the memory
    ignored_labels: [person]
    # Agreeing frames that create or move an object, or declare it gone (from 1 to 100)
    votes: 3
    # Time after which a parked camera's frame is a new vote (from 0 to 3600)
    vote_interval_s: 1.0
    # The least shift that is a move, before range and pose error are added (from 0.005 to 2)
    shift_m: 0.05
    # Beyond this range a frame says nothing (from 0.5 to 50)
    max_range_m: 4.5
    # The localiser's usual error, which registration takes out (from 0.001 to 1)
    localizer_sigma_m: 0.12
    # The same for its heading (from 0.001 to 0.5)
    localizer_sigma_rad: 0.07
    # The stated pose error at which the robot counts as lost (from 0.01 to 100)
    lost_sigma_m: 0.35
    # A camera that turns faster proves no absence (from 0.01 to 100)
    max_turn_rate_rad_s: 0.8
    # The chance that the detector finds a thing in plain view (from 0.05 to 0.999)
    detector_recall: 0.8
    # The chance that a frame's sighting of a known object is false (from 0 to 0.5)
    false_alarm_rate: 0.02
    # The chance that a full inspection finds what is there (from 0.05 to 0.999)
    inspection_recall: 0.95
    # How long `locked` and `full` hold (from 1 to 315360000)
    blocked_validity_s: 43200.0
    # How long `open` and `closed` hold (from 1 to 315360000)
    door_validity_s: 3600.0
    # Disk space for keyframes; 0 keeps no pictures (from 0 to 1000000)
    scene_budget_mb: 200.0
    # How long history is kept; beliefs and habits stay (from 3600 to 10000000000)
    retention_s: 7776000.0
    # How long pictures are kept (from 3600 to 10000000000)
    picture_retention_s: 7776000.0
    # The store's size, at which pictures and then old history go (from 1 to 10000000)
    store_limit_mb: 1000.0
    # Rooms of which nothing that is seen is recorded
    private_rooms: ''
    # Publish emem/collision_objects for MoveIt, which needs moveit_msgs
    collision_objects: false
    # The z in the map of the tops that emem/keepout has
    keepout_heights_m: [0.1, 1.5]

/**/emem_planner:
  ros__parameters:
    # When idle, drive off unasked to look again at what is no longer fresh
    rescan: false
    # How long a task waits for a memory node that is away (from 0.1 to 3600)
    memory_timeout_s: 30.0
    # The gripper's action; empty for none
    gripper_action: gripper_controller/follow_joint_trajectory
    # The gripper's joints, which move alike
    gripper_joints: [gripper_finger]
    # The joints' position when the gripper is open
    gripper_open: 0.04
    # The joints' position when the gripper is closed
    gripper_closed: 0.0
    # How long an action server has to appear, and to accept a goal (from 0.1 to 600)
    server_timeout_s: 10.0
    # The frame of the map and of the memory
    map_frame: map
    # The frame of the base, with x forward
    base_frame: base_link
    # Where the head's joints are measured
    joint_states_topic: joint_states
    # True while the run-stop is pressed: a topic or topic.field
    run_stop_topic: is_runstopped
    # The charge: a sensor_msgs/BatteryState, a number or topic.field
    battery_topic: battery_state
    # The readings of an empty and of a full battery
    battery_range: [0.0, 1.0]
    # True while on the charger; empty to go by the BatteryState alone
    charging_topic: ''
    # The head's action; empty to turn the base instead
    head_action: head_controller/follow_joint_trajectory
    # The pan and tilt joints; positive is left and up
    head_joints: [head_pan, head_tilt]
    # Whether a task may drive off the charger; a rescan never does
    drive_while_charging: true
    # Actions, beside navigate_to_pose, with which other clients drive the robot
    other_drive_actions: [navigate_through_poses, follow_waypoints, dock_robot, undock_robot]
    # Robot time that one question to a person is worth; 0 always asks, 1e6 never (from 0 to 1000000)
    interruption_cost_s: 30.0
    # How long a question waits before the robot goes on alone (from 0.1 to 3600)
    answer_timeout_s: 60.0
    # Time after which a task is stopped; pauses do not count (from 0.1 to 86400)
    task_timeout_s: 1800.0
    # Time for a step of manipulation; a drive gets four times its usual time on top (from 0.1 to 3600)
    job_timeout_s: 120.0
    # How long a drive waits for Nav2 to become active (from 0 to 3600)
    navigation_timeout_s: 60.0
    # How long a look waits for the camera before the task fails (from 0.1 to 600)
    view_timeout_s: 30.0
    # The most frames that one look lingers for (from 1 to 100)
    look_frames: 6
    # Glance left and right after each subtask
    glance: true
    # This robot's camera in the memory, or its namespace; if none fits, any counts
    source: ''
    # In a fleet, it holds things at `<robot_name>/gripper`; by default its namespace
    robot_name: ''
    # Rooms or places that the robot never drives into
    keep_out: ''
    # Time for one rescan, with the way back (from 1 to 86400)
    rescan_budget_s: 300.0
    # Time on the robot's clock from a task or rescan to a rescan (from 0 to 10000000)
    rescan_rest_s: 300.0
    # When to drive off unasked on a patrol, such as 08:00 or mon-fri 18:30
    patrol_times: ''
    # Times of day with no rescans or patrols, such as 22:00-07:00
    quiet_hours: ''
    # Of patrols and quiet hours, such as Europe/Paris; empty for this computer's
    time_zone: ''
    # The charge, from 0 to 1, below which there are no rescans or patrols (from 0 to 1)
    min_battery: 0.3
    # The base's radius (from 0.05 to 2)
    base_radius_m: 0.25
    # The base's usual speed, which weighs travel against looks and questions (from 0.01 to 5)
    speed_m_s: 0.3
    # How far short of a goal Nav2 may stop: its xy_goal_tolerance (from 0 to 2)
    goal_tolerance_m: 0.25
    # From the base's centre to the farthest point that the arm works at (from 0.2 to 3)
    reach_m: 1.0
    # The manipulation server also takes the steps `stow` and `offer`
    stows_arm: false
    # The best distance from which to look at a small thing (from 0.3 to 10)
    stand_off_m: 1.2
    # The farthest at which the detector finds a small thing (from 0.5 to 20)
    view_range_m: 2.0
    # The camera's height over the floor (from 0 to 5)
    camera_height_m: 1.2
    # The camera's field of view, from left to right (from 0.2 to 6.28318530718)
    field_of_view_rad: 1.05
    # How far the head turns right (from -6.28318530718 to 0)
    pan_min_rad: -1.5
    # How far the head turns left (from 0 to 6.28318530718)
    pan_max_rad: 1.5
    # How far the head tilts down (from -1.57079632679 to 0)
    tilt_min_rad: -1.0
    # How far the head tilts up (from 0 to 1.57079632679)
    tilt_max_rad: 0.4
    # A chat model's hub name, folder or name at the endpoint, or an adapter's folder
    model: ''
    # An OpenAI-compatible server's URL, up to /v1; its key is read from $EMEM_API_KEY
    endpoint: ''
    # Where transformers runs the model: auto, cpu or cuda
    model_device: auto
    # How long one decision may take before the planner takes over (from 0.01 to 3600)
    model_timeout_s: 60.0
    # The most decisions for one instruction before the planner takes over (from 1 to 200)
    model_steps: 16

/**/emem_captioner:
  ros__parameters:
    # A vision-language model, by hub name or folder; empty for the default
    model: ''
    # auto (CUDA where present), cpu, cuda or cuda:N
    device: auto
    # How often an idle captioner asks the memory for work (from 0.05 to 3600)
    poll_period_s: 2.0
    # A batch that takes longer is reported in the diagnostics (from 0.01 to 86400)
    slow_after_s: 30.0

/**/emem_handover:
  ros__parameters:
    # The gripper's action; empty for none
    gripper_action: gripper_controller/follow_joint_trajectory
    # The gripper's joints, which move alike
    gripper_joints: [gripper_finger]
    # The joints' position when the gripper is open
    gripper_open: 0.04
    # The joints' position when the gripper is closed
    gripper_closed: 0.0
    # How long an action server has to appear, and to accept a goal (from 0.1 to 600)
    server_timeout_s: 10.0

/**/emem_sim:
  ros__parameters:
    # Simulated seconds in one of the wall's, at rest (from 0.1 to 1000)
    clock_rate: 1.0
    # The same while the base or head moves, if that is faster (from 0.1 to 100)
    moving_clock_rate: 1.0
    # The time of day at the start; /clock counts from that day's midnight (from 0 to 24)
    start_hour: 9.0
    # People follow their daily routine; false leaves them to sim/script
    routine: true
    # ground_truth runs the perception node in this process, on true boxes with noise instead of a model
    detector: none
    # Scales the localiser's error: 1 is 5 to 15 cm and 2 to 5 degrees, as AMCL's; 0 is exact (from 0 to 2)
    localization_error: 1.0
    # Of the routine, and of all noise (from 0)
    seed: 0
    camera:
      # Of the images, in pixels; the height is three quarters of it (from 64 to 1920)
      width: 640
      # The most frames in a second of the wall's clock (from 0.01 to 25)
      rate_hz: 3.0
      # Take a frame only at rest, once the last gave a view; the clock waits for a slow detector
      lockstep: false

/**/emem_uplink:
  ros__parameters:
    # Disk space for views that the memory does not have yet (from 1 to 100000)
    outbox_mb: 200.0
    # Where they are kept; empty for a file under $ROS_HOME/emem/outbox
    outbox_file: ''
    # The frame that positions are remembered in
    map_frame: map
    # A stamp further ahead of this node's clock is refused (from 0 to 86400)
    max_clock_lead_s: 60.0
    # Take a Detection3D's id as the object's lasting name, as of a tag
    trust_detection_ids: false

/**/emem_web:
  ros__parameters:
    # The address to listen on; any but loopback needs a token
    host: 127.0.0.1
    # The port; 0 for any that is free (from 0 to 65535)
    port: 8642
    # A file with the token; empty for $EMEM_WEB_TOKEN
    token_file: ''
    # Offer nothing that writes, or moves the robot
    read_only: false
    # As the memory node's, which the launch file passes on
    db: ''
    # As the memory node's, which the launch file passes on
    map_name: ''
    # As the memory node's, which the launch file passes on
    text_model: ''
    # As the planner's, which the launch file passes on
    map_frame: map
    # As the planner's, which the launch file passes on
    base_frame: base_link

/**/emem_stretch:
  ros__parameters:
    # The head camera's depth, raw
    depth_topic: camera/aligned_depth_to_color/image_raw
    # Of that depth
    camera_info_topic: camera/color/camera_info
    # The driver's
    joint_states_topic: joint_states
    # The frame of the goals
    map_frame: map
    # How long the driver and the memory have to answer (from 0.1 to 600)
    server_timeout_s: 10.0
