"""The most that a file may hold. Each limit is far above real use, and stops a wrong file early."""

FILE_BYTES = 4 * 2**30  # after unpacking
WHOLE_FILE_BYTES = 2**30  # for what cannot be read piece by piece: one JSON document, a workbook
CELL_CHARACTERS = 2_000_000
ROW_CHARACTERS = 20_000_000
PACKING = 200  # how many times larger a file may get when unpacked, beyond PACKED_BYTES
PACKED_BYTES = 32 * 2**20
MERGED_CELLS = 1_000_000  # in one sheet of a workbook
NAME_CHARACTERS = 1_000
COLUMNS = 2_000
NESTING = 32
CRITICS = 2_000
COUNTED_ROWS = 10_000_000  # the votes that a column of counts may stand for
