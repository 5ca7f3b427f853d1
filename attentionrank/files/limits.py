"""How much is read, so that a small packed file cannot fill the memory."""

MAX_RECORD_CHARACTERS = 20_000_000
"""The longest line, table row or JSON record: twice the longest text that is tagged."""
MAX_RECORD_LINES = 1_000_000
"""The most lines of a table's row or a mail."""
MAX_JSON_VALUES = 1_000_000
"""The most JSON values of one record."""
MAX_JSON_DEPTH = 200
MAX_COLUMNS = 20_000
"""The most columns of a table. A spreadsheet has 16,384."""
MAX_BAD_RECORDS_IN_A_ROW = 1_000
MAX_MAIL_BYTES = 50_000_000
MAX_LIST_SIZE = 20_000_000
"""The largest file of phrases, synonyms or topics: in characters, or for SKOS in bytes."""
MAX_LIST_ENTRIES = 1_000_000
MAX_OFFICE_BYTES = 250_000_000
"""The largest workbook or Word file, unpacked."""
MAX_WORD_XML_BYTES = 30_000_000
