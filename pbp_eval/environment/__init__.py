"""Playing step by step in a Gymnasium environment, and the data and rewards to train on."""
