"""What else a camera may show or do: clutter, faults, and the repair of a faulty frame."""
