"""Logs of events, such as purchases, with one row for each customer."""
