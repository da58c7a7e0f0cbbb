"""The painter: generated surfaces, cracks, and things that look like cracks."""
