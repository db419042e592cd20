"""What else a crop may show (model-written). Words find a thing only where they fit it as well as any of these."""

_HOUSEHOLD = """
cup, mug, paper cup, drinking glass, wine glass, bottle, water bottle, soda can, tin can, jar, drink carton,
cereal box, cardboard box, snack packet, snack tube, plate, bowl, tray, pot, pan, lid, kettle, teapot, fork, knife,
spoon, chopsticks, spatula, cutting board, sponge, napkin, coaster, salt shaker, apple, banana, orange, lemon, pear,
peach, tomato, onion, potato, carrot, egg, bread, sandwich, cake, chocolate bar, keys, wallet, credit card, coin,
glasses, glasses case, watch, ring, necklace, lighter, handbag, backpack, umbrella, hat, glove, sock, shoe, clothes,
towel, cloth, cushion, phone, tablet, laptop, computer monitor, monitor stand, computer keyboard, computer mouse,
headphones, earbuds, charger, cable, tangled cables, power strip, usb stick, battery, remote control, game controller,
speaker, camera, ballpoint pen, marker pen, pencil, eraser, ruler, stapler, scissors, tape, glue stick, paper clip,
calculator, book, notebook, magazine, sheet of paper, envelope, sticky note, folder, toothbrush, toothpaste, soap,
shampoo bottle, spray bottle, comb, razor, lipstick, tissue box, toilet paper, pill bottle, blister pack, thermometer,
hammer, screwdriver, pliers, wrench, flashlight, screw, brush, teddy bear, toy, ball, vase, potted plant, flower,
candle, picture frame, clock, lamp, basket, bin, table, chair, sofa, bed, shelf, cabinet, door, refrigerator,
microwave, sink, person, hand, cat, dog
"""
_NOTHING = "empty table top, wood grain, floor, wall, carpet, shadow, reflection, stain, blurry patch, edge of a table"

RIVALS = tuple(word.strip() for word in f"{_HOUSEHOLD}, {_NOTHING}".split(","))
COLORS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "gray", "white")
PROMPTS = ("a photo of a {}.", "{}")
