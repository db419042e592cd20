"""The live page's links to the graph."""
