"""Our own calendar: the search for free times, and the changes to what is stored."""
