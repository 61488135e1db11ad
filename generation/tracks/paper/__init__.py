"""The paper's three levels: their pool of recordings, and their test points."""
