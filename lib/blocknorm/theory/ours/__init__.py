"""Laws, formulas and mended bounds that the paper does not state."""
