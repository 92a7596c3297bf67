"""What runs stages in a loop."""
