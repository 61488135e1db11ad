"""Making the benchmark: set-ups, plans, the pool and the test points. Internal."""
