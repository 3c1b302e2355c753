"""Files to tables and back: cells, sheets, series, images, texts, samples and joins."""
