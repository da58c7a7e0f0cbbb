"""What a data folder holds: its layout, pairs, splits and faults. No framework is needed."""
