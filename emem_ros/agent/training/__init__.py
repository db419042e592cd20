"""Fine-tuning a chat model on examples of decisions."""
