import unittest
from datetime import datetime, timedelta

from planner.dates import format_date, format_duration


class DatesTest(unittest.TestCase):
    def test_date(self):
        self.assertEqual(format_date(datetime(2026, 3, 9, 14, 30)), "09 Mar 2026, 14:30")

    def test_duration(self):
        self.assertEqual(format_duration(timedelta(minutes=90)), "1 h 30 min")
