"""The scripted planners that write the reference plans."""
