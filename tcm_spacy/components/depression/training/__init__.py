"""Train, calibrate and measure `tcm_depression`."""
