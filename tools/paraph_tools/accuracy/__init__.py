"""The studies behind the accuracy pages. `make accuracy` measures all their tables anew."""
