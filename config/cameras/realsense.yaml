# Intel RealSense. Start its driver with align_depth.enable:=true, or the depth topic stays silent.
/**:
  ros__parameters:
    color_topic: camera/camera/color/image_raw
    depth_topic: camera/camera/aligned_depth_to_color/image_raw
    camera_info_topic: camera/camera/color/camera_info
