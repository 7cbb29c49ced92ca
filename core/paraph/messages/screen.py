"""What the terminal sends the capture daemon where the signer's page is the pad."""

import struct
from enum import IntEnum

SCREEN_ASPECT = 0.5  # of the sheet, height over width

# The time on the monotonic clock, x from the left and y from the top in shares of the sheet's
# width, the pressure, and the state.
POINTER_SAMPLE = struct.Struct("=4dB")


class PointerState(IntEnum):
    UP = 0
    DOWN = 1
    PALM = 2
    LOST = 3
