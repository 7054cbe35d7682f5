"""Who wins a system how often, with bounds that are guaranteed."""
