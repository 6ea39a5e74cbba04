"""What may be said of an uncertain value, given how its uncertainty is represented."""
