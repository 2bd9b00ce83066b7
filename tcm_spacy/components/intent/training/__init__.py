"""Data, distillation, calibration and evaluation for tcm_intent."""
