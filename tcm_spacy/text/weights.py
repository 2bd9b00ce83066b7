"""The old Chinese weights, which changed with the era."""

# Grams in one 两, and 两 in one 斤.
WEIGHT_STANDARDS = {
    "qing": (37.3, 16),  # 库平, Ming and Qing
    "market": (31.25, 16),  # 市制 of 1929, kept for herbs until 1979
    "pharmacy": (30.0, 16),  # the rounding in use since 1979: 1 钱 is 3 g
    "modern": (50.0, 10),  # 市制 since 1959: food and body weight
    "hong_kong": (37.79936375, 16),
    "taiwan": (37.5, 16),
}
