"""The demo: the real nodes as processes of their own, and a story played against them."""
