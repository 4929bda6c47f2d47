"""Steps that classify, one module per method, with the calibration and tuning that they share."""
