"""The expression language of `find`, of a variant's own properties, and of house rules."""
