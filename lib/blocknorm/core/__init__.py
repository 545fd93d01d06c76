"""What every other package stands on: argument checks, checked data and penalties."""
