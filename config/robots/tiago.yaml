# PAL Robotics TIAGo with the PAL gripper, and its torso raised by 0.15 m. Not run on the robot.
/**:
  ros__parameters:
    head_action: head_controller/follow_joint_trajectory
    head_joints: [head_1_joint, head_2_joint]
    pan_min_rad: -1.23  # inside the soft limits
    pan_max_rad: 1.23
    tilt_min_rad: -0.97
    tilt_max_rad: 0.7
    camera_height_m: 1.22
    field_of_view_rad: 1.0

    gripper_action: gripper_controller/follow_joint_trajectory
    gripper_joints: [gripper_left_finger_joint, gripper_right_finger_joint]
    gripper_open: 0.044
    gripper_closed: 0.0
    reach_m: 0.9

    base_frame: base_footprint
    base_radius_m: 0.275
    speed_m_s: 0.5

    run_stop_topic: power/is_emergency
    battery_topic: power/battery_level
    battery_range: [0.0, 100.0]
    charging_topic: power/is_charging
    drive_while_charging: false
