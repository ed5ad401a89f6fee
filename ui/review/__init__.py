"""The Review tab: lists, displays and corrects the mentions of a result."""
