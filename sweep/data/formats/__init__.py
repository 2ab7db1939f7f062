"""Users' files, as streams of tables in which a value stays the text that was typed."""
