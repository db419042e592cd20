# Stretch in the built-in home (sim:=stretch). The other nodes take config/robots/stretch.yaml, as on the robot.
/**/emem_sim:
  ros__parameters:
    clock_rate: 2.0
    moving_clock_rate: 4.0
    camera:
      lockstep: true
/**/emem_perception:
  ros__parameters:
    qos: reliable  # best effort loses some images of this size, and in lockstep each loss is a wait
