"""A scene's generated floor plan: its rooms, walls, furniture and routes."""
