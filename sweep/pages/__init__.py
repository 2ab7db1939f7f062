"""The parts that all reports are built from."""
