"""What both back ends share: shapes, the looks of objects, and the trail on the map."""
