# The places of the built-in home. Boxes are in the map frame, in metres.
places:
  - {name: kitchen, kind: room, center: [1.5, 4.15, 1.2], size: [3, 2.9, 2.4]}
  - {name: study, kind: room, center: [4.5, 4.15, 1.2], size: [3, 2.9, 2.4]}
  - {name: living room, kind: room, center: [3.0, 1.35, 1.2], size: [6, 2.7, 2.4]}
  - {name: counter, kind: surface, room: kitchen, center: [1.75, 5.27, 0.86], size: [1.5, 0.55, 0.04]}
  - {name: kitchen table, kind: surface, room: kitchen, center: [0.42, 4.0, 0.72], size: [0.7, 1.1, 0.04]}
  - {name: desk, kind: surface, room: study, center: [4.5, 5.21, 0.72], size: [1.4, 0.65, 0.04]}
  - {name: sideboard, kind: surface, room: living room, center: [5.69, 1.3, 0.68], size: [0.5, 1.6, 0.04]}
  - {name: coffee table, kind: surface, room: living room, center: [2.9, 0.35, 0.48], size: [0.9, 0.55, 0.04]}
  - {name: left drawer, kind: container, room: kitchen, center: [1.38, 5.04, 0.72], size: [0.6, 0.76, 0.14]}
  - {name: right drawer, kind: container, room: kitchen, center: [2.12, 5.04, 0.72], size: [0.6, 0.76, 0.14]}
