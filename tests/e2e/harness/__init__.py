"""What the end-to-end tests share. Start reading at `case`."""
