"""What people look at and hand on: overlays, the page, tables, PDF and drawings."""
