"""The parts of bench/scale, and what they share."""
