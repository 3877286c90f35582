"""The largest input accepted. Anything past these is refused with a message."""

MAX_TAG_LENGTH = 200
MAX_TAGS_PER_CALL = 1000
MAX_KEY_LENGTH = 255
MAX_COUNT = 200
MAX_BASKET = 200
MAX_STORED = 1000
MAX_FEATURES = 32
MAX_WEIGHT = 1000
MAX_SHARDS = 1000
