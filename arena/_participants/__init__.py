"""Critics, judges, scorers and the rest: an item in, a typed result out. They know no folder or database."""
