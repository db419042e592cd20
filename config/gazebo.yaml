# The built-in home in Gazebo (sim:=gazebo).
/**/emem_sim:
  ros__parameters:
    clock_rate: 3.0  # Gazebo's real-time factor, where the machine can keep it up
    camera:
      lockstep: true
/**/emem_perception:
  ros__parameters:
    qos: reliable  # best effort loses some images of this size, and in lockstep each loss is a wait
