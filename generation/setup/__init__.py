"""Setting a topic up in a scene: which fixtures and props take part, and where the props start."""
