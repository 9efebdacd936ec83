"""The `rulecheck` command."""
