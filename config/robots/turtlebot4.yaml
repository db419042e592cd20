# TurtleBot 4: no head and no arm, so the base turns to look. Not run on the robot.
/**:
  ros__parameters:
    head_action: ""
    gripper_action: ""
    joint_states_topic: ""
    camera_height_m: 0.25
    field_of_view_rad: 1.2
    stand_off_m: 1.6  # from nearer, the low, level camera loses the edge of a table
    view_range_m: 2.5

    base_radius_m: 0.175
    speed_m_s: 0.26
    other_drive_actions: [navigate_through_poses, follow_waypoints, dock, undock]

    run_stop_topic: ""  # its e_stop is a service; stop_status only says that it stands still
    battery_topic: battery_state
    charging_topic: dock_status.is_docked  # on the dock and full, its current is negative
    drive_while_charging: false  # undock it first
