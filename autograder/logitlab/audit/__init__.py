"""`logitlab audit`: proof that hidden checks pass right answers and fail wrong ones."""
