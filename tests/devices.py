"""Where the torch route is tested: on a GPU if there is one, and otherwise on the processor."""

import torch

TORCH_DEVICE = "cuda" if torch.cuda.is_available() else "cpu:0"
