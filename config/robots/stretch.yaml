# Hello Robot Stretch, with stretch_driver in navigation mode and stretch_nav2. Not run on the robot.
/**:
  ros__parameters:
    head_action: /stretch_controller/follow_joint_trajectory  # the driver names it absolutely
    head_joints: [joint_head_pan, joint_head_tilt]
    pan_min_rad: -3.8
    pan_max_rad: 1.45
    tilt_min_rad: -1.45
    tilt_max_rad: 0.4
    camera_height_m: 1.3
    field_of_view_rad: 0.73  # the camera lies on its side, so this is its narrow angle

    gripper_action: /stretch_controller/follow_joint_trajectory
    gripper_joints: [gripper_aperture]
    gripper_open: 0.15
    gripper_closed: 0.0
    reach_m: 0.9

    base_radius_m: 0.3  # its tail, as it turns
    speed_m_s: 0.26

    run_stop_topic: is_runstopped
    battery_topic: battery.voltage  # the percentage is NaN
    battery_range: [10.5, 12.8]  # from the driver's low-voltage alert to a full lead-acid battery at rest
    charging_topic: battery.present  # the plug; until the status is known, the current is positive either way
    drive_while_charging: false  # it charges by cable
