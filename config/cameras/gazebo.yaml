# A Gazebo rgbd_camera whose <topic> is camera. If TF lacks the sensor's own frame, set camera_frame to its link.
/**:
  ros__parameters:
    color_topic: camera/image
    depth_topic: camera/depth_image
    camera_info_topic: camera/camera_info
