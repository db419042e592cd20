# TurtleBot 4's OAK-D. As shipped it sends no depth: set i_pipeline_type to RGBD and rgb.i_publish_topic to true.
/**:
  ros__parameters:
    color_topic: oakd/rgb/image_raw
    depth_topic: oakd/stereo/image_raw
    camera_info_topic: oakd/rgb/camera_info
