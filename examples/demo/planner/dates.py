"""Dates as people read them."""

from datetime import datetime, timedelta


def format_date(moment: datetime) -> str:
    """Such as '09 Mar 2026, 14:30'."""
    return moment.strftime("%d %b %Y, %H:%M")


def format_duration(length: timedelta) -> str:
    """Such as '1 h 30 min'."""
    total = int(length.total_seconds()) // 60
    hours, minutes = divmod(total, 60)
    if hours and minutes:
        return f"{hours} h {minutes} min"
    return f"{hours} h" if hours else f"{minutes} min"
