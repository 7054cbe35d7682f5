"""The `rulespec` command: click commands, and all printing."""
