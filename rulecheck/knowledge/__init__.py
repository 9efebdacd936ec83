"""What each seat knows. Lowering decides who is told what; this follows it, and reasons about it."""
