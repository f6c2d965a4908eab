"""Appointments: the first user of the engine, with a business, a calendar and a front desk."""
