"""ARPAbet phones, and what the mouth must do for them."""

VOWELS = ["AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW"]
NASALS = ["M", "N", "NG"]
LIP_CLOSURES = ["P", "B", "M"]
TONGUE_CLOSURES = ["T", "D", "N", "K", "G", "NG", "CH", "JH"]
CONTINUANTS = ["DH", "F", "HH", "L", "R", "S", "SH", "TH", "V", "W", "Y", "Z", "ZH"]
PHONES = ["unknown", "SIL", *sorted({*VOWELS, *LIP_CLOSURES, *TONGUE_CLOSURES, *CONTINUANTS})]

CLOSED = 0.3  # Pink Trombone's lips and tongue tip touch at this opening
VELUM_OPEN = 0.2  # half the diameter of Pink Trombone's open velum
