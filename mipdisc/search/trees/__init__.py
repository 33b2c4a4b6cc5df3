"""The exact search for several planes: it branches on the upper planes, and bounds by the last one."""
