"""Simulated paper and pens, for training and testing the methods for scans."""
