# Nova Carter in Isaac Sim, driven by NVIDIA's carter_navigation. It has no head and no arm. Not run in Isaac Sim.
/**:
  ros__parameters:
    head_action: ""
    gripper_action: ""
    joint_states_topic: ""
    camera_height_m: 0.35
    stand_off_m: 1.6
    view_range_m: 2.5

    base_radius_m: 0.35  # 0.5 m wide, with a tail that Nav2's footprint looks after
    speed_m_s: 0.6

    run_stop_topic: ""
    battery_topic: ""
