"""`python -m rulespec`, for where the script is not on the path."""

from rulespec.cli.main import main

main()
