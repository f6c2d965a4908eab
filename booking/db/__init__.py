"""Models, connections, queries and the migration runner. All SQL lives here."""
