# The robot of worlds/robot.sdf.
/**:
  ros__parameters:
    head_action: head_controller/follow_joint_trajectory
    head_joints: [head_pan, head_tilt]
    camera_height_m: 1.2
    field_of_view_rad: 1.047
