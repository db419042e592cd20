"""Training examples for a language model, and the experiments that measure one."""
