"""Free times (pure), the stored calendar, and the front desk."""
