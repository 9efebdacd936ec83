"""What the table's module reports beyond observations, so that a page can tell what happened and why."""
