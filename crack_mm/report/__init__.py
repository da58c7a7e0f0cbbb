"""What people look at: overlays, the page and the tables."""
