"""Objects first, names afterwards: things of no class, crops of all objects, and what their vectors say."""
