# The smallest YOLO with masks that learns a cup and a bowl: five convolutions, and Ultralytics' own head.
nc: 2
backbone:
  - [-1, 1, Conv, [8, 3, 2]]
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, Conv, [32, 3, 1]]
  - [-1, 1, Conv, [32, 3, 1]]
head:
  - [[4], 1, Segment, [nc, 8, 16]]
