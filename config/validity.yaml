# Validity periods: the age at which the chance that an object has stayed put falls to 0.8.
# They are first guesses. The memory replaces each with what it learns, unless it is pinned:
#
#   classes:
#     keys: {period: 1 hour, pinned: true}
#
# Your own file (--config) needs only the lines that differ. A label that is not listed takes the
# period of its last words (`coffee mug` that of `mug`), or else the default.

default: 8 hours

# A place overrides the class, for everything there or class by class:
#
#   places:
#     attic: 6 months
#     dining table: {cup: 20 min, default: 1 hour}
places: {}

classes:
  # People, animals and vehicles
  person: 1 min
  bicycle: 12 hours
  car: 4 hours
  motorcycle: 12 hours
  airplane: 1 hour
  bus: 5 min
  train: 5 min
  truck: 1 hour
  boat: 1 day
  bird: 1 min
  cat: 5 min
  dog: 3 min
  horse: 5 min
  sheep: 5 min
  cow: 5 min
  elephant: 5 min
  bear: 5 min
  zebra: 5 min
  giraffe: 5 min
  # Street furniture
  traffic light: 2 years
  fire hydrant: 2 years
  stop sign: 2 years
  parking meter: 2 years
  bench: 3 months
  # Things that are carried
  backpack: 3 hours
  umbrella: 2 days
  handbag: 2 hours
  tie: 1 day
  suitcase: 1 week
  cell phone: 15 min
  # Sport
  frisbee: 2 days
  skis: 2 weeks
  snowboard: 2 weeks
  sports ball: 6 hours
  kite: 1 week
  baseball bat: 3 days
  baseball glove: 3 days
  skateboard: 1 day
  surfboard: 1 week
  tennis racket: 3 days
  # Tableware
  bottle: 4 hours
  wine glass: 3 hours
  cup: 2 hours
  fork: 2 hours
  knife: 2 hours
  spoon: 2 hours
  bowl: 3 hours
  # Food
  banana: 12 hours
  apple: 12 hours
  sandwich: 20 min
  orange: 12 hours
  broccoli: 6 hours
  carrot: 6 hours
  hot dog: 15 min
  pizza: 30 min
  donut: 1 hour
  cake: 3 hours
  # Furniture and appliances
  chair: 1 day
  couch: 6 months
  potted plant: 1 month
  bed: 1 year
  dining table: 6 months
  toilet: 2 years
  tv: 6 months
  microwave: 6 months
  oven: 1 year
  toaster: 1 month
  sink: 2 years
  refrigerator: 6 months
  # Desk and shelf
  laptop: 3 hours
  mouse: 1 day
  remote: 1 hour
  keyboard: 1 week
  book: 1 day
  clock: 3 months
  vase: 1 month
  scissors: 1 day
  teddy bear: 12 hours
  hair drier: 1 day
  toothbrush: 12 hours
  # Beyond COCO: things that are carried
  phone: 15 min
  smartphone: 15 min
  cellphone: 15 min
  keys: 1 hour
  key: 1 hour
  wallet: 2 hours
  purse: 2 hours
  glasses: 1 hour
  sunglasses: 6 hours
  watch: 4 hours
  headphones: 2 hours
  headset: 4 hours
  tablet: 1 hour
  remote control: 1 hour
  charger: 1 day
  bag: 3 hours
  jacket: 6 hours
  coat: 6 hours
  hat: 6 hours
  shoe: 6 hours
  shoes: 6 hours
  # Beyond COCO: kitchen
  mug: 2 hours
  glass: 2 hours
  plate: 3 hours
  pan: 6 hours
  pot: 6 hours
  can: 4 hours
  jar: 2 days
  sponge: 6 hours
  milk: 6 hours
  bread: 8 hours
  kettle: 1 week
  coffee maker: 3 months
  # Beyond COCO: about the house
  pen: 4 hours
  pencil: 4 hours
  notebook: 8 hours
  newspaper: 4 hours
  magazine: 1 day
  toy: 3 hours
  towel: 12 hours
  pillow: 1 day
  blanket: 1 day
  medicine: 1 day
  box: 3 days
  basket: 3 days
  vacuum cleaner: 3 days
  trash can: 1 month
  # Beyond COCO: furniture
  fridge: 6 months
  freezer: 6 months
  sofa: 6 months
  armchair: 2 months
  table: 6 months
  desk: 6 months
  shelf: 1 year
  bookshelf: 1 year
  cabinet: 1 year
  cupboard: 1 year
  wardrobe: 1 year
  dresser: 1 year
  counter: 2 years
  stove: 1 year
  dishwasher: 1 year
  washing machine: 1 year
  television: 6 months
  monitor: 3 months
  printer: 3 months
  lamp: 2 months
  plant: 1 month
