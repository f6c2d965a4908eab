"""The SQL of the calendar, the reminders and the waiting list."""
