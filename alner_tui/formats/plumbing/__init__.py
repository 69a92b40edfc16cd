"""What every format shares: finding and decoding files, offsets, ids, checks and safe writing."""
