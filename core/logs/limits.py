"""The largest log that is read. Each limit is far above real use, and is stated in the manual."""

MAX_SENSORS = 256
MAX_FILES = 10_000
MAX_COLUMNS = 8192
MAX_HEADER_LINES = 200
MAX_ZIP_DEPTH = 2
MAX_XML_DEPTH = 64
MAX_SILENCE_S = 1800
MAX_RATE_HZ = 10_000
MAX_WHOLE_FILE_BYTES = 2**30  # for the formats that cannot be streamed
