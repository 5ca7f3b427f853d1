"""Select candidates, weigh them, choose the best."""
