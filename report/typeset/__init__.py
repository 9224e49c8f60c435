"""The third stage: compile build/tex into build/report.pdf, and read what TeX says of it."""
