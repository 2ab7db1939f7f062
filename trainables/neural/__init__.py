"""The PyTorch side of the neural models: their networks, and the one loop that trains them."""
