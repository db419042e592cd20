# NOT RUN: no GPU was at hand. These are usual LoRA settings for a model of this size, not tuned ones.
# The weights take about 18 GB in bfloat16, so expect to need a GPU with 24 GB or more. Needs transformers 4.57 or later.
#
#   emem dataset data --homes 1000 --pictures 2
#   emem train data adapter --recipe qwen3-vl-8b
model: Qwen/Qwen3-VL-8B-Instruct
epochs: 1
batch: 16
at_once: 2
learning_rate: 1.0e-4
rank: 32
longest: 4096
gradient_checkpointing: true
