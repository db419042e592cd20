# TIAGo's head camera in PAL's Gazebo simulation, which names its depth differently.
/**:
  ros__parameters:
    color_topic: head_front_camera/rgb/image_raw
    depth_topic: head_front_camera/depth_registered/image_raw
    camera_info_topic: head_front_camera/rgb/camera_info
