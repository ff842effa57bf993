"""Whether critiques find the errors that answers are known to have."""
