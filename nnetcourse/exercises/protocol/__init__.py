"""The plain data that crosses between the student's process and the judge."""
