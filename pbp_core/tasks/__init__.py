"""What a plan must achieve, and playing a plan to find out whether it does."""
