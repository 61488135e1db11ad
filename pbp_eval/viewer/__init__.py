"""`pbp view`: the catalogue, test points and runs as local pages."""
