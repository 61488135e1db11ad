"""The embedded simulator: floor plans, motion on MuJoCo, and drawing with moderngl. Lengths are in metres."""
