# The OAK-D of turtlebot4_simulator.
/**:
  ros__parameters:
    color_topic: oakd/rgb/preview/image_raw
    depth_topic: oakd/rgb/preview/depth
    camera_info_topic: oakd/rgb/preview/camera_info
