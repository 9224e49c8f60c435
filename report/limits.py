"""Sizes past which a build refuses at once, rather than keeping TeX busy for an hour."""

TABLE_ROWS = 50_000
LISTING_LINES = 20_000
RESULT_BYTES = 100_000_000
