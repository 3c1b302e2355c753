"""What people read: labels, figures, the page, and a sweep's tables."""
