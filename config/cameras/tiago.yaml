# PAL TIAGo's head camera.
/**:
  ros__parameters:
    color_topic: head_front_camera/rgb/image_raw
    depth_topic: head_front_camera/depth/image_raw
    camera_info_topic: head_front_camera/rgb/camera_info
