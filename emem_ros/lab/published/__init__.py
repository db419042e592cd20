"""Episodes in the format of EMem-Bench (ZJU-OmniAI/Embodied-Omni), played without its simulator."""
