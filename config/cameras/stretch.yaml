# Hello Robot Stretch. Its head camera is mounted sideways; TF says so, and images are turned for the detector.
/**:
  ros__parameters:
    color_topic: camera/color/image_raw
    depth_topic: camera/aligned_depth_to_color/image_raw
    camera_info_topic: camera/color/camera_info
